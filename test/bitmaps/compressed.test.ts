// Redis 8.6 has no compressed bitmaps. Strings, which are compared with it, are the model for them.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PinnedData } from '../../src/store/pinned-data';
import { Fork } from '../../src/store/rdb/fork';
import { COMPRESSED_BITMAP } from '../../src/types/bitmap/compressed/type';
import { stepsFrom } from '../differential/compare';
import { Generator } from '../differential/generator';
import { bitmapRules } from '../differential/rules/bitmaps';
import { range } from '../persistence/support';
import { between, error, play } from '../support/cases';
import { startMayfly, temporaryFolder } from '../support/servers';
import { Harness, SEEDS } from '../values/harness';
import { failAllocations } from '../values/shortage';

const COMPRESSING = { 'bitmap-default-roaring': 'yes' };
const CONTAINER_BITS = 65_536;
const KEYS = ['string:0', 'string:1', 'string:2'];

async function expectSameAsOnStrings(batches) {
  const [plain, compressed] = [
    await (await startMayfly()).connect(),
    await (await startMayfly(COMPRESSING)).connect(),
  ];
  const contents = KEYS.flatMap((key) => [
    ['BITCOUNT', key],
    ['BITPOS', key, 0],
    ['BITRANGEINTARRAY', key, -2, -1, 'ZEROS'],
  ]);
  for (const batch of batches) {
    const commands = [...batch, ...contents, ['DEBUG', 'RELOAD'], ...contents];
    const [expected, actual] = await Promise.all([plain.pipeline(commands), compressed.pipeline(commands)]);
    for (const [i, words] of commands.entries())
      expect(actual[i], words.slice(0, 9).join(' ').slice(0, 200)).toEqual(expected[i]);
    for (const key of KEYS) {
      const bytes = await plain.call('GET', key);
      const difference = [
        ['SET', 'model', bytes ?? ''],
        ['BITOP', 'XOR', 'odd', 'model', key],
        ['BITCOUNT', 'odd'],
      ];
      expect((await compressed.pipeline(difference)).at(-1), key).toBe(0);
    }
  }
}

test.each(SEEDS)('short ones reply as strings do (seed %i)', async (seed) => {
  const steps = [...stepsFrom(bitmapRules, new Generator(seed), 1500)];
  const commands = steps.map(({ words }) => words).filter(([name]) => name !== 'GET');
  await expectSameAsOnStrings(range(10, (i) => commands.slice(150 * i, 150 * (i + 1))));
});

/** A container's worth of bytes, such that it takes each of the forms, or is about to leave one. */
function stretch(g) {
  const bytes = Buffer.alloc(g.pick(8192, 8192, 8192, g.int(1, 8192)), g.pick(0, 0, 0xff));
  const changes = g.pick(0, 3, 100, 2060, 4220, 20_000);
  for (let i = 0; i < changes; i++) bytes[g.int(0, bytes.length - 1)] ^= 1 << g.int(0, 7);
  return bytes;
}

test.each(SEEDS)('long ones reply as strings do (seed %i)', async (seed) => {
  const g = new Generator(seed);
  const key = () => g.pick(...KEYS);
  const offset = () =>
    Math.max(0, g.int(0, 4) * CONTAINER_BITS + g.pick(g.int(-70, 70), g.int(0, CONTAINER_BITS)));
  const bounds = () => [offset(), g.pick(offset(), -1), 'BIT'];
  const field = () => [`i${g.int(1, 64)}`, offset()];
  const command = () =>
    g.pick(
      ['SETBIT', key(), offset(), g.int(0, 1)],
      ['GETBIT', key(), offset()],
      ['BITFIELD', key(), ...g.some(1, 30, () => ['SET', ...field(), g.pick(0, -1, g.int(0, 1e9))]).flat()],
      ['BITCOUNT', key(), ...bounds()],
      ['BITPOS', key(), g.int(0, 1), ...bounds()],
      ['BITRANGEINTARRAY', key(), ...bounds(), 'LIMIT', 20, ...g.maybe('ZEROS')],
    );
  const operation = () => {
    const word = g.pick('AND', 'OR', 'XOR', 'NOT', 'DIFF', 'DIFF1', 'ANDOR', 'ONE');
    return ['BITOP', word, key(), ...g.some(1, word === 'NOT' ? 1 : 4, () => g.pick(key(), key(), 'none'))];
  };
  const start = (name) =>
    g.chance(0.3) ? ['DEL', name] : ['SET', name, Buffer.concat(g.some(1, 4, () => stretch(g)))];
  await expectSameAsOnStrings(
    range(40, (i) => [
      ...(i % 3 ? [] : KEYS.map(start)),
      ...g.some(10, 40, command),
      ...g.some(1, 2, operation),
    ]),
  );
});

test.each(SEEDS)(
  'containers change their form, and survive moves, copies, forks and shortages (seed %i)',
  (seed) => {
    const g = new Generator(seed);
    const harness = new Harness(COMPRESSED_BITMAP).withNegativeHandles();
    const shortage = failAllocations(harness.storage.memory, () => g.chance(0.2));
    const read = () => harness.db.read(harness.key, COMPRESSED_BITMAP);
    const model = new Set();
    const listed = () => [...model].sort((a, b) => a - b).join();
    const offsetsIn = (bitmap) => {
      const offsets = [];
      for (let at = bitmap.find(true, 0, 2 ** 50); at >= 0; at = bitmap.find(true, at + 1, 2 ** 50))
        offsets.push(at);
      return offsets.join();
    };
    const forms = new Set();
    for (const [offsets, value] of [
      [range(900, () => g.int(1, 2 ** 30) * 2 ** 19), true],
      [range(9000, (i) => i), true],
      [range(5000, () => g.int(0, CONTAINER_BITS - 1)), true],
      [range(CONTAINER_BITS, (i) => i), true],
      [range(5000, () => g.int(0, CONTAINER_BITS - 1)), false],
      [range(CONTAINER_BITS - 50, (i) => i), false],
      [range(50, (i) => CONTAINER_BITS - 1 - i), false],
    ]) {
      const frozen = read() && { fork: new Fork(0, read().entry, new PinnedData()), content: listed() };
      harness.edit((bitmap) => {
        for (const offset of offsets) {
          while (bitmap.get(offset) !== value) shortage.during(() => bitmap.flip(offset));
          if (value) model.add(offset);
          else model.delete(offset);
          forms.add(bitmap.containerAt(0)?.form);
        }
      });
      if (frozen) expect(offsetsIn(COMPRESSED_BITMAP.open(frozen.fork.entry)) === frozen.content).toBe(true);
      frozen?.fork.discard();
      harness.churn();
      expect(offsetsIn(read()) === listed()).toBe(true);
      expect(read().count(0, 2 ** 50)).toBe(model.size);
    }
    expect([forms.size, read().containerAt(0)]).toEqual([4, undefined]);
    harness.expectAllMemoryBack();
  },
);

test.each(
  Object.entries({
    'a far bit takes little memory, and string commands cannot read it': [
      ['SETBIT b 4294967295 1', 0],
      ['TYPE b', 'bitmap'],
      ['OBJECT ENCODING b', 'bitmap-roaring'],
      ['MEMORY USAGE b', between(1, 200)],
      ['GET b', error('WRONGTYPE')],
      ['SETBIT b 4294967296 1', error('out of range')],
      ['BITOP NOT c b', 2 ** 29],
      ['BITCOUNT c', 2 ** 32 - 1],
      ['BITRANGEINTARRAY c 0 -1', error('reply is too large')],
      ['BITRANGEINTARRAY c 0 -1 ZEROS', [2 ** 32 - 1]],
    ],
    'a write converts a string and keeps its deadline, and a read does not': [
      ['SET b a EX 1000'],
      ['BITFIELD b GET u8 0', [97]],
      ['TYPE b', 'string'],
      ['SETBIT b 1 1', 1],
      ['TYPE b', 'bitmap'],
      ['TTL b', between(900, 1000)],
      ['RPUSH list x'],
      ['SETBIT list 1 1', error('WRONGTYPE')],
    ],
    'with the setting off, they stay, and a compressed source gives a compressed result': [
      ['SETBIT b 9 0', 0],
      ['CONFIG SET bitmap-default-roaring no'],
      ['SETBIT b 1 1', 0],
      ['SETBIT s 1 1', 0],
      ['BITOP XOR c b s', 2],
      ['BITOP OR t s s', 1],
      ['TYPE c', 'bitmap'],
      ['TYPE t', 'string'],
    ],
    'offsets go as far as proto-max-bulk-len lets them': [
      ['CONFIG SET proto-max-bulk-len 1000gb'],
      ['SETBIT b 8000000000005 1', 0],
      ['DEBUG RELOAD'],
      ['BITRANGEINTARRAY b 0 -1', [8_000_000_000_005]],
      ['BITOP NOT c b', error('more than 65536 missing Roaring chunks')],
      ['CONFIG SET bitmap-default-roaring no'],
      ['SETBIT s 8000000000005 1', error('out of range')],
      ['EXISTS s', 0],
    ],
    "clients do not know the log's commands": [
      ['BITCONVERT b', error('unknown command')],
      ['BITROAROP OR b c', error('unknown command')],
      ['COMMAND INFO bitconvert', [null]],
      ['COMMAND LIST FILTERBY PATTERN bitroar*', []],
    ],
  }),
)('%s', async (_, steps) => play(await (await startMayfly(COMPRESSING)).connect(), steps));

test('their events have a class of their own', async () => {
  const { connect } = await startMayfly({ ...COMPRESSING, 'notify-keyspace-events': 'Kbc' });
  const [wire, listener] = [await connect(), await connect()];
  await listener.run('SUBSCRIBE __keyspace@0__:b');
  await play(wire, [['SET b x'], ['SETBIT b 0 1'], ['BITOP NOT b b']]);
  for (const event of ['type_changed', 'setbit', 'set']) expect((await listener.next())[2]).toBe(event);
});

test.each(['yes', 'no'])('the log gives the same types to a server whose setting is %s', async (setting) => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes' };
  const first = await startMayfly(settings);
  const wire = await first.connect();
  await play(wire, [
    ['SETBIT plain 3 1'],
    ['SET converted a'],
    ['CONFIG SET bitmap-default-roaring yes'],
    ['SETBIT converted 1 1'],
    ['BITFIELD made SET u8 100 7'],
    ["EVAL \"return redis.call('BITOP', 'NOT', KEYS[1], KEYS[2])\" 2 inverted plain"],
  ]);
  const digest = await wire.run('DEBUG DIGEST');
  await first.server.close();
  const log = readFileSync(join(settings.dir, 'appendonlydir', 'appendonly.aof.1.incr.aof'), 'latin1');
  expect(log.match(/\w*BIT\w*/g)).toEqual([
    'SETBIT',
    'BITCONVERT',
    'SETBIT',
    'BITCONVERT',
    'BITFIELD',
    'BITROAROP',
  ]);
  const second = await startMayfly({ ...settings, 'bitmap-default-roaring': setting });
  expect(await (await second.connect()).run('DEBUG DIGEST')).toBe(digest);
});
