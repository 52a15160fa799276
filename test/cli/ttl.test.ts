import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Calendar } from '../../src/cli/ttl/calendar';
import { ProgressBar } from '../../src/cli/ttl/progress';
import { play } from '../support/cases';
import { node } from '../support/programs';
import { BIN, onBoth, startMayfly, temporaryFolder } from '../support/servers';

const HOUR = 3_600_000;
/** In the middle of a row of the report, since a file gives its time only to the second. */
const PAGE_HOURS = 10.25;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const ttl = (...words) => node(BIN, 'ttl', ...words.map(String));
const json = async (...words) => JSON.parse((await ttl('--json', ...words)).stdout);
const counts = ({ prefixes }) =>
  Object.fromEntries(prefixes.map(({ prefix, keys, withoutTtl }) => [prefix, [keys, withoutTtl.keys]]));

async function populate(wire) {
  await wire.pipeline([
    ...times(1200, (i) => ['SET', `cache:page:${i}`, 'v'.repeat(100), 'PX', PAGE_HOURS * HOUR]),
    ...times(30, (i) => ['HSET', `user:${i}`, 'name', 'x']),
    ['SET', 'user:temp', 'v', 'PX', 1000 * HOUR],
    ['SELECT', 3],
    ['RPUSH', 'queue', 'a'],
  ]);
}

function reportsTheSame(start) {
  test('from the server and from its file', async () => {
    const dir = temporaryFolder();
    const { port, connect } = await start({ dir });
    const wire = await connect();
    await populate(wire);
    await wire.call('SAVE');
    for (const report of [await json('-p', port), await json(join(dir, 'dump.rdb'))]) {
      expect(counts(report)).toEqual({ 'cache:': [1200, 0], 'user:': [31, 30], '': [1, 1] });
      expect(report.prefixes[0].bytes).toBeGreaterThan(1200 * 100);
      expect(report.due.filter(({ keys }) => keys > 0)).toMatchObject([
        { keys: 1200 },
        { toMs: null, keys: 1 },
      ]);
      expect(report.peak.fromMs / HOUR).toBeCloseTo(PAGE_HOURS, 1);
    }
  });
}

onBoth('mayflydb ttl', reportsTheSame);
onBoth('mayflydb ttl, beside Valkey', reportsTheSame, 'Valkey');

test('a file may have search indexes, and the types of modules', async () => {
  const dir = temporaryFolder();
  await play(await (await startMayfly({ dir })).connect(), [
    ['FT.CREATE i SCHEMA t TEXT', 'OK'],
    ['FT.DICTADD words mayfly', 1],
    ['JSON.SET doc:1 $ 1', 'OK'],
    ['TS.CREATE heat:1 LABELS room hall', 'OK'],
    ['SAVE', 'OK'],
  ]);
  expect(counts(await json(join(dir, 'dump.rdb')))).toEqual({ 'doc:': [1, 1], 'heat:': [1, 1] });
});

test('a database, a pattern, a depth and a number of rows narrow it', async () => {
  const { port, connect } = await startMayfly({ requirepass: 'pw' });
  const wire = await connect();
  await wire.call('AUTH', 'pw');
  await populate(wire);
  const url = `redis://:pw@127.0.0.1:${port}`;
  expect(counts(await json(`${url}/3`))).toEqual({ '': [1, 1] });
  expect(counts(await json(url, '--pattern', 'c*', '--depth', 2))).toEqual({ 'cache:page:': [1200, 0] });
  expect(await json(url, '--top', 1)).toMatchObject({
    prefixes: [{ prefix: 'cache:' }],
    others: { keys: 32 },
  });
  expect(await ttl('-p', port)).toMatchObject({ code: 1, stderr: expect.stringContaining('NOAUTH') });
});

test('names cannot act on the terminal, in either form', async () => {
  const { port, connect } = await startMayfly();
  await play(await connect(), [
    ['MSET "\\x1b[2J:1" v "\\xc2\\x9b\\xe2\\x80\\xae:1" v "\\xff:1" v "caf\\xc3\\xa9:1" v'],
  ]);
  const { stdout } = await ttl('-p', port);
  expect(stdout).toContain('With no TTL: 4');
  expect(stdout).toContain('"\\x1b[2J:"');
  expect(stdout.replace('café:', '')).toMatch(/^[\n -~]+$/);
  const printed = (await ttl('-p', port, '--json')).stdout;
  expect(printed).toMatch(/^[\n -~]+$/);
  expect(JSON.parse(printed).prefixes).toContainEqual(expect.objectContaining({ prefixHex: 'ff3a' }));
});

test('it says what a restricted user could not see', async () => {
  const { port, connect } = await startMayfly();
  await play(await connect(), [
    ['MSET mine:1 v theirs:1 v'],
    ['ACL SETUSER app on >pw ~mine:* +@all -memory -time'],
  ]);
  const report = await json('-p', port, '--user', 'app', '-a', 'pw');
  expect(report).toMatchObject({ keys: 1, bytes: null, skipped: { keys: 1 } });
});

test('a file that is missing, cut short or something else gets one line', async () => {
  const dir = temporaryFolder();
  const wire = await (await startMayfly({ dir })).connect();
  await populate(wire);
  await wire.call('SAVE');
  writeFileSync(join(dir, 'short.rdb'), readFileSync(join(dir, 'dump.rdb')).subarray(0, 5000));
  writeFileSync(join(dir, 'notes.txt'), 'Not a snapshot');
  for (const name of ['missing.rdb', 'short.rdb', 'notes.txt']) {
    const stderr = expect.stringMatching(/^Could not read [^\n]+\n$/);
    expect(await ttl(join(dir, name))).toEqual({ code: 1, stdout: '', stderr });
  }
});

test('the chart keeps a stampede apart from a few far keys', () => {
  const calendar = new Calendar();
  for (const ttlMs of [-1, 1000, ...times(50, (i) => 100_000 + i), 2 ** 62]) calendar.add(ttlMs, 2);
  expect(calendar.bars.filter(({ keys }) => keys > 0)).toEqual([
    { fromMs: 0, toMs: 5000, keys: 1, bytes: 2 },
    { fromMs: 100_000, toMs: 105_000, keys: 50, bytes: 100 },
    { fromMs: 120_000, toMs: null, keys: 1, bytes: 2 },
  ]);
  expect([calendar.overdue.keys, calendar.peak]).toEqual([
    1,
    { fromMs: 100_000, toMs: 101_000, keys: 50, bytes: 100 },
  ]);
});

test.each([true, false])('the progress bar draws only on a terminal (%s)', (isTTY) => {
  const written = [];
  const bar = new ProgressBar({ isTTY, write: (text) => written.push(text) });
  for (const share of [0.5, 0.501, 1.2]) bar.show(share);
  expect(written.map((text) => text.split(' ')[1])).toEqual(isTTY ? ['50%', '100%'] : []);
});
