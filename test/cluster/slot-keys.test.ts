import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { slotOf } from '../../src/base/hash-slot';
import { Random } from '../../src/base/random';
import { HASH_RANGE, HashBags } from '../../src/features/cluster/slot-keys/hash-bags';
import { Memory, NULL } from '../../src/memory/memory';
import { CompactionPass } from '../../src/store/compaction-pass';
import { startMayfly, until } from '../support/servers';

const ONE_NODE = { 'cluster-enabled': 'yes', 'cluster-single-node': 'yes' };

/** As the specification words it, a bit at a time. */
function specifiedSlotOf(key) {
  const open = key.indexOf('{');
  const close = key.indexOf('}', open);
  let crc = 0;
  for (const char of open >= 0 && close > open + 1 ? key.slice(open + 1, close) : key) {
    crc ^= char.charCodeAt(0) << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc % 16_384;
}

test('a key has its specified slot, wherever its braces and whatever its neighbours', () => {
  const random = new Random(1);
  const textOf = (length) =>
    Array.from({ length }, () => '{}z|\x00\x80\xfb\xffab'[random.below(10)]).join('');
  for (let round = 0; round < 5000; round++) {
    const [before, key] = [textOf(random.below(4)), textOf(random.below(20))];
    const slice = Slice.of(before + key + textOf(4)).part(before.length, key.length);
    expect(slotOf(slice), key).toBe(specifiedSlotOf(key));
  }
});

test('a bag holds what was added and not removed, as it grows, churns and shrinks', () => {
  const [random, memory] = [new Random(2), new Memory()];
  const bags = new HashBags(memory);
  const model = [];
  let root = NULL;
  for (const percentAdded of [90, 50, 12]) {
    for (let step = 0; step < 20_000; step++) {
      if (model.length < 2 || random.below(100) < percentAdded) {
        model.push(model.length > 0 && step % 10 === 0 ? model[random.below(model.length)] : random.int32());
        root = bags.add(root, model.at(-1));
      } else {
        const at = random.below(model.length);
        [model[at], model[model.length - 1]] = [model.at(-1), model[at]];
        root = bags.remove(root, model.pop());
      }
    }
    const found = [];
    for (let run = { next: 0 }; run.next < HASH_RANGE; found.push(...run.hashes))
      run = bags.read(root, run.next);
    expect(Int32Array.from(found).sort()).toEqual(Int32Array.from(model).sort());
    expect(memory.usedBytes).toBeLessThan(2000 + 20 * model.length);
  }
  bags.free(root);
  expect(memory.usedBytes).toBe(0);
});

test('keys are listed by slot through renames, expiry, compaction and a reload, and all is freed', async () => {
  const { connect, engine } = await startMayfly(ONE_NODE);
  const wire = await connect();
  const { memory, reclaimer } = engine.keyspace.storage;
  const bytesWhenEmpty = memory.usedBytes;
  const random = new Random(3);
  const tags = ['{large}', '{large}', '{large}', '{small}'];
  const writeTo = (tag) => {
    const [key, other] = [0, 1].map(() => tag + random.below(tag === '{small}' ? 20 : 12_000));
    const choices = [
      ['SET', key, 'x'.repeat(random.below(200))],
      ['SET', key, 'v', 'EX', 1000],
      ['SADD', key, other],
      ['RENAME', key, other],
      ['COPY', key, other, 'REPLACE'],
      ['PEXPIREAT', key, 1],
    ];
    return choices[random.below(choices.length)];
  };
  const check = async () => {
    for (const tag of new Set(tags)) {
      const [slot, keys] = [specifiedSlotOf(tag), await wire.call('KEYS', `${tag}*`)];
      expect(await wire.call('CLUSTER', 'COUNTKEYSINSLOT', slot)).toBe(keys.length);
      expect((await wire.call('CLUSTER', 'GETKEYSINSLOT', slot, 1e6)).sort()).toEqual(keys.sort());
      expect(new Set(await wire.call('CLUSTER', 'GETKEYSINSLOT', slot, 3)).size).toBe(3);
    }
  };
  await wire.pipeline(Array.from({ length: 16_000 }, (_, i) => writeTo(tags[i % tags.length])));
  await check();
  expect(memory.startDraining(2, Infinity)).toBe(true);
  for (const pass = new CompactionPass(engine.keyspace.database(0).table); pass.step(); );
  memory.stopDraining();
  await check();
  await wire.run('DEBUG RELOAD');
  await check();
  await wire.run('FLUSHALL');
  await until(() => reclaimer.pending === 0);
  expect(memory.usedBytes).toBe(bytesWhenEmpty);
});
