// What Redis 8.8 and 8.10 add to the slow log.

import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

test('INFO sums up the slow commands until RESETSTAT, whatever the log keeps', async () => {
  const wire = await (
    await startMayfly({ 'slowlog-log-slower-than': 20_000, 'slowlog-max-len': 0 })
  ).connect();
  const figures = async () =>
    Array.from((await wire.run('INFO stats')).matchAll(/slowlog_commands_\w+:(.*)/g), ([, it]) => Number(it));
  await play(wire, [['DEBUG SLEEP 0.03'], ['DEBUG SLEEP 0.02']]);
  const [count, maxMs, sumMs] = await figures();
  expect([count >= 2, maxMs >= 29, sumMs >= maxMs + 19]).toEqual([true, true, true]);
  await play(wire, [['CONFIG SET slowlog-log-slower-than -1'], ['CONFIG RESETSTAT']]);
  expect(await figures()).toEqual([0, 0, 0]);
});

test('slow commands are cut as the settings say, and never take more than a megabyte', async () => {
  const wire = await (await startMayfly({ 'slowlog-log-slower-than': 0 })).connect();
  await play(wire, [
    ['CONFIG SET slowlog-entry-max-argc 1', error('between 2 and 2147483647')],
    ['CONFIG SET slowlog-entry-max-argc 3 slowlog-entry-max-string-len 5'],
    ['RPUSH longer a b'],
  ]);
  const [entry] = await wire.run('SLOWLOG GET 1');
  expect([entry[3], entry[6]]).toEqual([['RPUSH', 'longe... (1 more bytes)', '... (2 more arguments)'], 4]);
  await wire.run('CONFIG SET slowlog-entry-max-argc 1000 slowlog-entry-max-string-len 100000000');
  await wire.call('RPUSH', 'list', 'x'.repeat(2 ** 21), 'y');
  const words = (await wire.run('SLOWLOG GET 1'))[0][3];
  expect([words[2].length < 2 ** 20, words[3]]).toEqual([true, '... (1 more arguments)']);
});
