import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { dictionariesRecord, readDictionariesRecord } from '../../src/features/search/dictionaries/record';
import { complete } from '../../src/features/search/suggestions/completion';
import { SUGGESTIONS } from '../../src/features/search/suggestions/type';
import { RdbError } from '../../src/store/rdb/format';
import { readAuxRecord, writeAuxRecord } from '../../src/store/rdb/module-extras';
import { RdbReader } from '../../src/store/rdb/reader';
import { RdbWriter } from '../../src/store/rdb/writer';
import { seal } from '../persistence/encodings';
import { error, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { temporaryFolder, until } from '../support/servers';
import { Harness, SEEDS } from '../values/harness';
import { start, stories } from './support';

stories({
  'suggestions come by score and closeness in length, whatever their case': [
    ['FT.SUGADD s Harbour 8', 1],
    ['FT.SUGADD s "hard hat area" 4 PAYLOAD sign', 2],
    ['FT.SUGADD s harp 1', 3],
    ['FT.SUGADD s harp 1 INCR', 3],
    ['FT.SUGGET s HAR', ['Harbour', 'harp', 'hard hat area']],
    ['FT.SUGGET s harb WITHSCORES WITHPAYLOADS', ['Harbour', '4', null]],
    ['FT.SUGADD s "hard hat area" 40', 3],
    ['FT.SUGGET s h MAX 1 WITHPAYLOADS', ['hard hat area', 'sign']],
    ['FT.SUGGET s harp FUZZY', ['harp', 'hard hat area', 'Harbour']],
    ['FT.SUGGET s harp FUZZY TRIM', ['harp']],
    ['TYPE s', 'trietype0'],
  ],
  'case and mistakes are by character': [
    ['FT.SUGADD s "\\xc3\\x89cole" 1'],
    ['FT.SUGGET s "\\xc3\\xa9c"', ['\xc3\x89cole']],
    ['FT.SUGGET s ecol FUZZY', ['\xc3\x89cole']],
    ['FT.SUGADD s "\\xff\\x00" 1', 2],
    ['FT.SUGGET s "\\xff"', ['\xff\x00']],
  ],
  'the key goes with the last suggestion, and none comes for a text that is passed over': [
    ['FT.SUGADD s one 1'],
    ['FT.SUGDEL s One', 0],
    ['FT.SUGDEL s one', 1],
    ['FT.SUGADD s "" 1', 0],
    [`FT.SUGADD s ${'x'.repeat(256)} 1`, 0],
    ['EXISTS s', 0],
    ['FT.SUGLEN s', 0],
  ],
  'faults are named': [
    ['SET text x'],
    ['FT.SUGADD text a 1', error('WRONGTYPE')],
    ['FT.SUGADD s a nan', error('ERR invalid score')],
    ['FT.SUGADD s a 1 PAYLOAD', error('Invalid payload')],
    ['FT.SUGGET s a MAX 0', error('MAX: Value is outside acceptable bounds')],
    ['FT.SUGGET s a SOON', error('Unrecognized argument: SOON')],
    [`FT.SUGGET s ${'x'.repeat(200)}`, error('Invalid query length')],
  ],
  'dictionaries hold words, and are no keys': [
    ['FT.DICTADD d pear Apple apple pear', 3],
    ['FT.DICTDUMP d', ['Apple', 'apple', 'pear']],
    ['DBSIZE', 0],
    ['FT.DICTDEL d pear plum', 1],
    ['FT.DICTDEL none pear', 0],
    ['FT.DICTDUMP none', []],
    [`FT.DICTADD ${'d'.repeat(1025)} pear`, error('name may have 1024 bytes')],
    ['FLUSHALL'],
    ['FT.DICTDUMP d', []],
  ],
});

test('suggestions and dictionaries outlast a reload, and leave no memory behind', async () => {
  const { server, wire } = await start({ dir: temporaryFolder() });
  const expectNoLeak = await watchForLeaks(server, wire);
  const words = Array.from({ length: 700 }, (_, i) => `Word${i}`);
  await wire.pipeline(words.map((word, i) => ['FT.SUGADD', 's', word, i / 3, 'PAYLOAD', 'p'.repeat(i % 3)]));
  await wire.call('FT.DICTADD', 'd', ...words);
  const everything = () => wire.run('FT.SUGGET s w MAX 999 WITHSCORES WITHPAYLOADS');
  const before = await everything();
  await play(wire, [['DEBUG RELOAD'], ['FT.DICTDUMP d', words.toSorted()]]);
  expect(await everything()).toEqual(before);
  await wire.call('FT.DICTDEL', 'd', ...words);
  await wire.run('DEL s');
  expectNoLeak();
});

test('a replica gets suggestions and dictionaries, from the snapshot and from the writes after it', async () => {
  const [primary, replica] = [
    await start({ 'repl-diskless-sync-delay': 0, dir: temporaryFolder() }),
    await start({ dir: temporaryFolder() }),
  ];
  await play(primary.wire, [['FT.SUGADD s early 2'], ['FT.DICTADD d early gone']]);
  await play(replica.wire, [['FT.DICTADD own word'], [`REPLICAOF 127.0.0.1 ${primary.port}`]]);
  await until(async () => (await replica.wire.info('master_link_status')) === 'up');
  await play(primary.wire, [
    ['FT.DICTADD d late'],
    ['FT.DICTDEL d gone'],
    ['FT.SUGADD s early 2 INCR'],
    ['FT.SUGADD s late 1'],
  ]);
  await until(async () => (await replica.wire.run('FT.SUGLEN s')) === 2);
  await play(replica.wire, [
    ['FT.SUGGET s ea WITHSCORES', ['early', '2']],
    ['FT.DICTDUMP d', ['early', 'late']],
    ['FT.DICTDUMP own', []],
  ]);
});

test('a damaged record is refused or read, and leaks nothing', async () => {
  const { server, wire } = await start();
  const expectNoLeak = await watchForLeaks(server, wire);
  await play(wire, [['FT.SUGADD s ab 1 PAYLOAD xy'], ['FT.SUGADD s Cd 2']]);
  const payload = Buffer.from(await wire.run('DUMP s'), 'latin1').subarray(0, -10);
  const outcomes = new Set();
  for (let at = 0; at < payload.length; at++) {
    for (const byte of [0, 1, 0x7f, 0xff]) {
      const damaged = seal(Buffer.from(payload).fill(byte, at, at + 1), 12);
      const [reply, found] = await wire.pipeline([
        ['RESTORE', 's', 0, damaged, 'REPLACE'],
        ['FT.SUGGET', 's', 'a', 'FUZZY', 'WITHSCORES'],
      ]);
      expect(found).toBeInstanceOf(Array);
      outcomes.add(reply.error ?? reply);
    }
  }
  expect([...outcomes].sort()).toEqual(['ERR Bad data format', 'OK']);
  await wire.run('DEL s');
  expectNoLeak();
});

test('a damaged record of dictionaries is refused or read', () => {
  const lists = new Map(Object.entries({ a: ['one', 'two'], b: ['three'] }));
  const out = new RdbWriter(false, false);
  writeAuxRecord(out, dictionariesRecord(lists));
  const record = Buffer.concat(out.take()).subarray(1);
  const read = (bytes) => {
    try {
      const values = readAuxRecord(new RdbReader(bytes), () => true);
      return values ? readDictionariesRecord(values) : new Map();
    } catch (thrown) {
      return thrown;
    }
  };
  expect(read(record)).toEqual(lists);
  const results = [...record.keys()].flatMap((at) =>
    [0, 2, 0x80, 0xff].map((byte) => read(Buffer.from(record).fill(byte, at, at + 1))),
  );
  expect(new Set(results.map(({ constructor: kind }) => kind))).toEqual(new Set([Map, RdbError]));
});

function isOneEditFromStart(prefix, text) {
  if (prefix[0] === text[0]) return prefix === '' || isOneEditFromStart(prefix.slice(1), text.slice(1));
  const [rest, tail] = [prefix.slice(1), text.slice(1)];
  return text.startsWith(rest) || tail.startsWith(rest) || tail.startsWith(prefix);
}

test.each(SEEDS)('completions agree with a plain scan, while memory moves (seed %i)', (seed) => {
  const random = new Random(seed);
  const harness = new Harness(SUGGESTIONS).withNegativeHandles();
  const model = new Map();
  const word = (most) =>
    Array.from({ length: 1 + random.below(most) }, () => 'abcdB'[random.below(5)]).join('');

  function expectedScores(prefix, isFuzzy) {
    const scores = [...model].flatMap(([text, score]) => {
      if (text === prefix) return 2 ** 31;
      const isExact = text.toLowerCase().startsWith(prefix);
      if (!isExact && !(isFuzzy && isOneEditFromStart(prefix, text.toLowerCase()))) return [];
      const weighed = Math.fround(isExact ? score : score * Math.exp(-2));
      return Math.fround(weighed / Math.sqrt(1 + Math.abs(text.length - prefix.length)));
    });
    return scores.sort((one, other) => other - one);
  }

  for (let round = 0; round < 24; round++) {
    harness.edit((suggestions) => {
      for (let i = 0; i < 150; i++) {
        const [text, score] = [word(7), random.below(100) - 10];
        model.set(text, score);
        suggestions.put(Slice.of(text), score, Slice.of('p'.repeat(random.below(30))));
      }
      const gone = word(2);
      for (const text of [...model.keys()].filter(
        (it) => round % 4 === 3 && it.toLowerCase().startsWith(gone),
      ))
        expect(suggestions.remove(Slice.of(text))).toBe(model.delete(text));
      expect(suggestions.count).toBe(model.size);
      for (const isFuzzy of [false, true, true]) {
        const [prefix, count] = [word(5).toLowerCase(), random.below(2) ? 5 : 5000];
        const scores = complete(suggestions, prefix, count, isFuzzy).map(({ score }) => score);
        expect(scores, prefix).toEqual(expectedScores(prefix, isFuzzy).slice(0, count));
      }
    });
    if (round % 6 === 5) harness.churn();
  }
  harness.expectAllMemoryBack();
});
