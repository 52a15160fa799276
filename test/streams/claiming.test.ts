// XNACK, MAXCOUNT and MAXSIZE, which are newer than the reference, and all about CLAIM that depends on the time.

import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';

const START = 1_800_000_000_000;
const YEAR_MS = 365 * 86_400_000;
const FIELDS = ['f', 'v'];

/** Amy has been given the first `delivered` of five entries. */
async function setUp(delivered = 4) {
  const clock = new ManualClock(START);
  const { connect } = await startMayfly({}, { clock });
  const client = await connect();
  for (let id = 1; id <= 5; id++) await client.call('XADD', 's', id, ...FIELDS);
  await client.run('XGROUP CREATE s g 0');
  await client.run(`XREADGROUP GROUP g amy COUNT ${delivered} STREAMS s >`);
  const block = async (line) => {
    const waiter = await connect();
    waiter.send(...line.split(' '));
    await until(async () => (await client.info('blocked_clients')) === '1');
    return waiter;
  };
  return { clock, client, block };
}

const claimed = (...entries) => [['s', entries.map(([id, ...details]) => [`${id}-0`, FIELDS, ...details])]];

test('XNACK recounts deliveries by its mode, and leaves the entries with no owner', async () => {
  const { client } = await setUp();
  await play(client, [
    ['XNACK s g SILENT IDS 2 1 9', 1],
    ['XNACK s g SILENT IDS 1 1', 1],
    ['XNACK s g FAIL IDS 1 2', 1],
    ['XNACK s g FATAL RETRYCOUNT 7 IDS 1 3', 1],
    ['XNACK s g FAIL IDS 1 5', 0],
    ['XNACK s g FAIL IDS 2 5 6 FORCE', 1],
    [
      'XPENDING s g IDLE 9999999999999 - + 9',
      [
        ['1-0', '', -1, 0],
        ['2-0', '', -1, 1],
        ['3-0', '', -1, 7],
        ['5-0', '', -1, 0],
      ],
    ],
    ['XPENDING s g', [5, '1-0', '5-0', [['amy', '1']]]],
    ['XREADGROUP GROUP g amy STREAMS s 0', claimed([4])],
    ['XGROUP DELCONSUMER s g amy', 1],
    ['XGROUP CREATECONSUMER s g ""', 1],
    ['XPENDING s g - + 9 ""', []],
    ['XACK s g 1', 1],
    ['XCLAIM s g bob 9999999999999 2 JUSTID', ['2-0']],
    ['XDELEX s DELREF IDS 1 5', [1]],
    ['XAUTOCLAIM s g bob 1000 0 JUSTID', ['0-0', ['3-0'], []]],
    ['XNACK s g FATAL IDS 1 3', 1],
  ]);
  expect((await client.frame('XPENDING', 's', 'g', 3, 3, 1)).value[0].value[3].value).toBe(
    '9223372036854775807',
  );
  expect(String(await client.run('XINFO STREAM s FULL'))).toContain('pel-count,2,nacked-count,1,');
});

test('a faulty XNACK releases nothing', async () => {
  const { client } = await setUp();
  await play(client, [
    ['XNACK s none FAIL IDS 1 1', error('NOGROUP')],
    ['XNACK s g SOFT IDS 1 1', error('mode must be')],
    ['XNACK s g FAIL IDS 0 1', error('positive integer')],
    ['XNACK s g FAIL IDS 2 1', error("doesn't match")],
    ['XNACK s g FAIL IDS 1 1 2', error("option '2'")],
    ['XNACK s g FAIL IDS 2 1 x', error('Invalid stream ID')],
    ['XNACK s g FAIL IDS 1 1 RETRYCOUNT -1', error('must be >= 0')],
    ['XNACK s g FAIL FORCE FORCE FORCE', error('expected IDS')],
    ['XPENDING s g', [4, '1-0', '4-0', [['amy', '4']]]],
  ]);
});

test('CLAIM takes the released as they came, then the longest idle, then the new, also after a reload', async () => {
  const { client, clock } = await setUp();
  clock.set(START + 10);
  await play(client, [['XCLAIM s g amy 0 1'], ['XNACK s g FAIL IDS 2 4 3'], ['DEBUG RELOAD']]);
  clock.set(START + 50);
  await play(client, [
    [
      'XREADGROUP GROUP g bob CLAIM 40 STREAMS s >',
      claimed([4, START + 50, 1], [3, START + 50, 1], [2, 50, 1], [1, 40, 2], [5, 0, 0]),
    ],
    ['XREADGROUP GROUP g cy CLAIM 1 STREAMS s >', null],
  ]);
});

test('a reader that waits is given an entry in the millisecond that it has been idle enough', async () => {
  const { client, clock, block } = await setUp(5);
  const waiter = await block('XREADGROUP GROUP g bob COUNT 1 BLOCK 0 CLAIM 500 STREAMS s >');
  clock.set(START + 100);
  await client.run('XREADGROUP GROUP g amy STREAMS s 0');
  clock.set(START + YEAR_MS);
  expect(await waiter.next()).toEqual(claimed([1, 500, 2]));
});

test.each([
  ['XNACK s g FAIL IDS 1 2 FORCE', [2, START + YEAR_MS, 0]],
  ['XCLAIM s g amy 0 2 FORCE IDLE 600', [2, 600, 2]],
  ['XGROUP SETID s g 4', [5, 0, 0]],
])('a reader that has waited long with nothing pending is woken by %s', async (line, entry) => {
  const { client, clock, block } = await setUp(5);
  await client.run('XACK s g 1 2 3 4 5');
  const waiter = await block('XREADGROUP GROUP g bob BLOCK 0 CLAIM 1 STREAMS s >');
  clock.set(START + YEAR_MS);
  await client.run(line);
  expect(await waiter.next()).toEqual(claimed(entry));
});

test('a reader claims nothing while writes are paused', async () => {
  const { client, clock, block } = await setUp(5);
  const waiter = await block('XREADGROUP GROUP g bob COUNT 1 BLOCK 0 CLAIM 500 STREAMS s >');
  await client.run('CLIENT PAUSE 1000 WRITE');
  clock.set(START + 999);
  expect(await client.run('XPENDING s g - + 1')).toEqual([['1-0', 'amy', 999, 1]]);
  clock.set(START + 2000);
  expect(await waiter.next()).toEqual(claimed([1, expect.any(Number), 1]));
});

test('MAXCOUNT and MAXSIZE limit all streams together, and leave the rest undelivered', async () => {
  const { client } = await setUp();
  await client.run('COPY s t');
  const counts = async (line) =>
    (await client.run(line)).map(([key, entries]) => `${key}${entries.length}`).join();
  expect(await counts('XREAD MAXCOUNT 7 STREAMS s t s 0 0 0')).toBe('s5,t2');
  expect(await counts('XREAD COUNT 3 MAXCOUNT 7 STREAMS s t s 0 0 0')).toBe('s3,t3,s1');
  expect(await counts('XREAD MAXSIZE 1 STREAMS none s t 0 0 0')).toBe('s1');
  // The key takes 11 bytes, and each entry 31.
  expect(await counts('XREAD MAXSIZE 73 STREAMS s t 0 0')).toBe('s2');
  expect(await counts('XREAD MAXSIZE 74 STREAMS s t 0 0')).toBe('s3');
  expect(await counts('XREAD MAXSIZE 200 MAXCOUNT 9 STREAMS s t 0 0')).toBe('s5,t1');
  expect(await counts('XREADGROUP GROUP g amy MAXCOUNT 5 STREAMS s t 0 0')).toBe('s4,t1');
  expect(await counts('XREADGROUP GROUP g amy MAXSIZE 1 STREAMS s t > >')).toBe('s1');
  expect(await counts('XREADGROUP GROUP g bob CLAIM 0 MAXCOUNT 6 STREAMS s t > >')).toBe('s5,t1');
  await play(client, [
    [
      'XPENDING t g',
      [
        4,
        '1-0',
        '4-0',
        [
          ['amy', '3'],
          ['bob', '1'],
        ],
      ],
    ],
    ['XREAD COUNT 3 MAXCOUNT 2 STREAMS s 0', error('greater than or equal to COUNT')],
    ['XREAD MAXCOUNT 0 STREAMS s 0', error('MAXCOUNT must be a positive')],
    ['XREAD MAXSIZE -1 STREAMS s 0', error('MAXSIZE must be a positive')],
    ['XREAD MAXCOUNT 1 STREAMS s t 0 x', error('Invalid stream ID')],
    ['COMMAND GETKEYS XREADGROUP GROUP g c CLAIM 1 MAXCOUNT 1 MAXSIZE 1 STREAMS s t > >', ['s', 't']],
  ]);
});
