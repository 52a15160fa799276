import { test } from 'vitest';
import { cases, play } from '../support/cases';
import { onBoth, until } from '../support/servers';

const DUE = [['DEBUG SET-ACTIVE-EXPIRE 0'], ['SET k v PX 1'], ['DEBUG SLEEP 0.003']];

cases('a due key that SCAN meets', {
  'goes, unless the pattern passes it over': [
    ...DUE,
    ['SCAN 0 MATCH x'],
    ['DBSIZE', 1],
    ['SCAN 0'],
    ['DBSIZE', 0],
  ],
  'can be left alone inside transactions and scripts': [
    ['CONFIG SET lazyexpire-nested-arbitrary-keys no'],
    ...DUE,
    ['MULTI'],
    ['SCAN 0'],
    ['EXEC', [['0', []]]],
    [`EVAL "return redis.call('SCAN', 0)" 0`, ['0', []]],
    ['DBSIZE', 1],
    ['RANDOMKEY', null],
    ['DBSIZE', 0],
  ],
});

onBoth('INFO', (start) => {
  test('tells what expired by itself from what a command came upon', async ({ expect }) => {
    const wire = await (await start()).connect();
    await play(wire, [...DUE, ['GET k', null], ['DEBUG SET-ACTIVE-EXPIRE 1'], ['SET k v PX 1']]);
    await play(wire, [['HSETEX h PX 1 FIELDS 2 a 1 b 2']]);
    await until(
      async () => (await wire.info('expired_keys')) + (await wire.info('expired_subkeys')) === '22',
    );
    expect([await wire.info('expired_keys_active'), await wire.info('expired_subkeys_active')]).toEqual([
      '1',
      '2',
    ]);
  });
});
