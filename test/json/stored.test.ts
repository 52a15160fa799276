import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { ruleFor } from '../../src/features/replication/foreign/commands';
import { Args } from '../../src/resp/args';
import { CATALOG } from '../../src/server';
import { bytes, moduleId, seal, sized } from '../persistence/encodings';
import { range, runAll, untilRewritten } from '../persistence/support';
import { follow, inStep, node } from '../replication/support';
import { error } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly, temporaryFolder, until } from '../support/servers';

const MODULE_RECORD = 7;
const unsigned = (value) => (value < 64 ? bytes(2, value) : bytes(2, 0x40, value));
const string = (content) =>
  bytes(5, content.length < 64 ? sized(content) : bytes(0x40, content.length, content));
const double = (value) => bytes(4, Buffer.from(new Float64Array([value]).buffer));
const record = (version, ...values) => bytes(MODULE_RECORD, moduleId('ReJSON-RL', version), ...values, 0);
const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');

const TEXT = '{"a":[1,2.0],"b":"c"}';
/** By version: the record, and its document. */
const RECORDS = [
  [
    0,
    record(
      0,
      ...[unsigned(0x20), unsigned(2), unsigned(0x80), string('a'), unsigned(0x40), unsigned(4)],
      ...[unsigned(8), unsigned(1), unsigned(4), double(2), unsigned(1), unsigned(0x10), string('1')],
      ...[unsigned(0x80), string('b'), unsigned(2), string('"')],
    ),
    '{"a":[1,2.0,null,true],"b":"\\""}',
  ],
  [2, record(2, string(TEXT), unsigned(1), string('index'), string('$')), TEXT],
  [3, record(3, string(TEXT)), TEXT],
  [
    4,
    record(
      4,
      string(
        hex(
          'a4 6161 86 1bffffffffffffffff 3863 f93e00 fb3fb999999999999a f6 f5' +
            '6162 d84d 44 0100 ffff 6163 d855 48 cdcccc3d 00000040 6164 da00010000 42 4940',
        ),
      ),
    ),
    '{"a":[18446744073709551615,-100,1.5,0.1,null,true],"b":[1,-1],"c":[0.1,2.0],"d":[3.14]}',
  ],
];

test.each(RECORDS)("version %i of Redis's record is restored", async (_, body, text) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('RESTORE', 'k', 0, seal(body))).toBe('OK');
  expect(await wire.call('JSON.GET', 'k')).toBe(text);
});

test('a document is dumped as version 3, and an unknown version is refused', async () => {
  const wire = await (await startMayfly()).connect();
  await wire.call('JSON.SET', 'k', '$', TEXT.replaceAll(',', ', '));
  const body = record(3, string(TEXT)).toString('latin1');
  expect((await wire.call('DUMP', 'k')).slice(0, body.length)).toBe(body);
  expect(await wire.call('RESTORE', 'j', 0, seal(record(5, string(TEXT))))).toEqual(error('Bad data format'));
});

test('a damaged payload is an error or a sound document, and leaks no memory', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const random = new Random(1);
  const expectNoLeak = await watchForLeaks(server, wire);
  const outcomes = new Set();
  for (let round = 0; round < 800; round++) {
    const body = Buffer.from(RECORDS[round % RECORDS.length][1]);
    body[10 + random.below(body.length - 10)] = random.below(random.below(2) ? 8 : 256);
    const [reply, text] = await wire.pipeline([
      ['RESTORE', 'k', 0, seal(body)],
      ['JSON.GET', 'k'],
      ['DEL', 'k'],
    ]);
    outcomes.add(reply.error ?? reply);
    if (!reply.error) expect(() => JSON.parse(text)).not.toThrow();
  }
  expect(outcomes).toEqual(new Set(['OK', 'ERR Bad data format']));
  expectNoLeak();
});

const rows = (count) =>
  JSON.stringify(range(count, (i) => ({ id: i, tags: ['a', 'b'], note: 'x'.repeat(60) })));
const WRITES = [
  ['JSON.SET', 'large', '$', rows(300)],
  ['JSON.MSET', 'small', '$', '{"n":1.0,"gone":0}', 'large', '$[5].id', '"five"'],
  ['JSON.NUMINCRBY', 'large', '$[?(@.id > 250)].id', 0.5],
  ['JSON.ARRPOP', 'large', '$..tags'],
  ['JSON.MERGE', 'small', '$', '{"gone":null}'],
];

test('a new server reads documents from the log and from its base', async () => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes' };
  const first = await startMayfly(settings);
  const wire = await first.connect();
  await runAll(wire, [...WRITES.slice(0, 2), ['BGREWRITEAOF']]);
  await untilRewritten(wire);
  await runAll(wire, WRITES.slice(2));
  const digest = await wire.call('DEBUG', 'DIGEST');
  await first.server.close();
  expect(await (await (await startMayfly(settings)).connect()).call('DEBUG', 'DIGEST')).toBe(digest);
});

test('a replica gets documents, and the writes to them', async () => {
  const [primary, replica] = [await node(startMayfly), await node(startMayfly)];
  await runAll(primary.wire, WRITES.slice(0, 2));
  await follow(replica, primary);
  await runAll(primary.wire, WRITES.slice(2));
  await inStep(primary, replica);
  const read = ['JSON.MGET', 'small', 'large', '$'];
  expect(await replica.wire.call(...read)).toEqual(await primary.wire.call(...read));
});

test('a snapshot has a huge document as it was, though it is changed meanwhile', async () => {
  const settings = { dir: temporaryFolder() };
  const wire = await (await startMayfly(settings)).connect();
  const text = rows(15_000);
  await wire.call('JSON.SET', 'k', '$', text);
  await runAll(wire, [['BGSAVE'], ['JSON.SET', 'k', '$[14000].id', 0], ['JSON.ARRTRIM', 'k', '$', 9000, -1]]);
  await until(async () => (await wire.info('rdb_bgsave_in_progress')) === '0');
  expect(await wire.call('JSON.GET', 'k', '[5000].id')).toBe('0');
  const restarted = await (await startMayfly(settings)).connect();
  expect((await restarted.call('JSON.GET', 'k')) === text).toBe(true);
});

test('documents count toward maxmemory', async () => {
  const wire = await (await startMayfly()).connect();
  const before = Number(await wire.info('used_memory'));
  await wire.call('CONFIG', 'SET', 'maxmemory', before + 200_000);
  await wire.call('JSON.SET', 'k', '$', rows(3000));
  expect(await wire.call('JSON.ARRAPPEND', 'k', '$', 1)).toEqual(error('OOM'));
  expect(await wire.call('JSON.ARRTRIM', 'k', '$', 0, 9)).toEqual([10]);
  expect(await wire.call('JSON.ARRAPPEND', 'k', '$', 1)).toEqual([11]);
});

test.each([
  [['JSON.SET', 'k', '$.a', '"why?"'], '7.2'],
  [['JSON.SET', 'k', '$.a', '[1]', 'FPHA', 'FP16'], '8.8'],
  [['JSON.MSET', 'k', '$', '1', 'j', '$[?!@.a]', '2'], '8.10'],
  [['JSON.CLEAR', 'k', '$..a'], undefined],
])('%j is sent only to a Redis of %s or later', (words, version) => {
  const command = CATALOG.registry.all.find(({ word }) => word === words[0]);
  expect(ruleFor(command)(Args.of(words))).toEqual({ Redis: version, module: 'ReJSON' });
});
