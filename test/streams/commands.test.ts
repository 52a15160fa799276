// What the differential test cannot compare: automatic IDs, the ends of the ID range, and waiting.

import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { cases, error, play } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';

const MAX = '18446744073709551615';
const START = 1_800_000_000_000;

cases('stream IDs', {
  'an automatic ID follows one from the future, and carries into the milliseconds': [
    [`XADD s 9007199254740991-${MAX} f v`],
    ['XADD s * f v', '9007199254740992-0'],
    ['XADD s 9007199254740992-9007199254740991 f v'],
    ['XADD s * f v', '9007199254740992-9007199254740992'],
    ['XREVRANGE s (9007199254740992-0 - COUNT 1', [[`9007199254740991-${MAX}`, ['f', 'v']]]],
  ],
  'the last ID exhausts the stream': [
    [`XADD s ${MAX}-${MAX} f v`, `${MAX}-${MAX}`],
    ['XADD s * f v', error('exhausted the last possible ID')],
    [`XREAD STREAMS s ${MAX}-18446744073709551614`, [['s', [[`${MAX}-${MAX}`, ['f', 'v']]]]]],
    [`XREAD STREAMS s ${MAX}-${MAX}`, null],
  ],
  'odd spellings': [
    ['XADD s 0-* f v', '0-1'],
    ['XADD s 007-+2 f v', '7-2'],
    ['XADD s " 8" f v', '8-0'],
    ['XADD s 18446744073709551616-0 f v', error('Invalid stream ID')],
    ['XADD s 9- f v', error('Invalid stream ID')],
    ['XADD s 9-1-* f v', error('Invalid stream ID')],
    ['XADD s -* f v', error('Invalid stream ID')],
    [`XADD s ${'0'.repeat(127)}9 f v`, error('Invalid stream ID')],
    ['XADD t 0-0 f v', error('greater than 0-0')],
    ['EXISTS t', 0],
  ],
  'the last ID can go back behind a deleted entry': [
    ['XADD s 1-0 f a'],
    ['XADD s 9-0 f b'],
    ['XDEL s 9-0'],
    ['XSETID s 9-0 MAXDELETEDID 1-0'],
    ['XSETID s 2-0'],
    ['XADD s 3-0 f c'],
    ['XRANGE s 2 5', [['3-0', ['f', 'c']]]],
    ['XREVRANGE s 5 - COUNT 1', [['3-0', ['f', 'c']]]],
  ],
});

onBoth('waiting for entries', (start) => {
  /** Blocks a new client on each line in turn. */
  async function block(setUp, ...lines) {
    const server = await start();
    const client = await server.connect();
    for (const line of setUp) await client.run(line);
    const waiters = [];
    for (const line of lines) {
      waiters.push(await server.connect());
      waiters.at(-1).send(...line.split(' '));
      await until(async () => (await client.info('blocked_clients')) === String(waiters.length));
    }
    return [client, ...waiters];
  }
  const GROUP = ['XGROUP CREATE s g $ MKSTREAM'];
  const asMember = (name) => `XREADGROUP GROUP g ${name} COUNT 1 BLOCK 0 STREAMS s >`;
  const entries = (...ids) => [['s', ids.map((id) => [id, ['f', 'v']])]];

  test('every XREAD gets all that a transaction added after its "$"', async () => {
    const line = 'XREAD BLOCK 0 STREAMS other s $ $';
    const [client, first, second] = await block(['XADD s 1 f v'], line, line);
    await play(client, [['MULTI'], ['XADD s 2 f v'], ['XADD s 3 f v'], ['EXEC']]);
    expect([await first.next(), await second.next()]).toEqual([entries('2-0', '3-0'), entries('2-0', '3-0')]);
  });

  test('XREAD waits on through lower IDs, deletion and another type', async () => {
    const [client, waiter] = await block([], 'XREAD BLOCK 0 STREAMS s 5');
    await play(client, [['XADD s 4 f v'], ['DEL s'], ['SET s x'], ['DEL s'], ['XADD s 6 f v']]);
    expect(await waiter.next()).toEqual(entries('6-0'));
  });

  test('consumers get one entry each, first come first served', async () => {
    const [client, first, second] = await block(GROUP, asMember('zed'), asMember('amy'));
    await play(client, [['XADD s 1 f v'], ['XADD s 2 f v']]);
    expect([await first.next(), await second.next()]).toEqual([entries('1-0'), entries('2-0')]);
  });

  test('an entry is not given to a consumer that has gone', async () => {
    const [client, gone] = await block(GROUP, asMember('gone'));
    gone.close();
    await until(async () => (await client.info('blocked_clients')) === '0');
    await play(client, [['XADD s 1 f v'], ['XPENDING s g', [0, null, null, null]]]);
  });

  test.each([
    ['XGROUP DESTROY s g', 'NOGROUP'],
    ['DEL s', 'NOGROUP'],
    ['PEXPIRE s 1', 'NOGROUP'],
    ['FLUSHALL', 'NOGROUP'],
    ['SWAPDB 0 1', 'NOGROUP'],
    ['SET s x', 'WRONGTYPE'],
  ])("%s ends a consumer's wait with %s", async (line, code) => {
    const [client, waiter] = await block(GROUP, asMember('amy'));
    await client.run(line);
    expect(await waiter.next()).toEqual(error(code));
  });

  test('a wait ends with nil at its timeout, and at once in a transaction', async () => {
    const [client] = await block(GROUP);
    await play(client, [['XREAD BLOCK 1 STREAMS s $', null], ['MULTI'], [asMember('amy')], ['EXEC', [null]]]);
  });
});

test("IDs and idle times follow the server's clock", async () => {
  const clock = new ManualClock(START);
  const client = await (await startMayfly({}, { clock })).connect();
  await play(client, [
    ['XADD s * f v', `${START}-0`],
    ['XADD s * f v', `${START}-1`],
    ['XGROUP CREATE s g 0'],
    ['XREADGROUP GROUP g amy COUNT 1 STREAMS s >'],
  ]);
  clock.set(START + 500);
  await play(client, [
    ['XPENDING s g - + 9', [[`${START}-0`, 'amy', 500, 1]]],
    ['XAUTOCLAIM s g bob 501 0 JUSTID', ['0-0', [], []]],
    ['XAUTOCLAIM s g bob 500 0 JUSTID', ['0-0', [`${START}-0`], []]],
  ]);
  clock.set(START - 1000);
  await play(client, [['XADD s * f v', `${START}-2`]]);
});
