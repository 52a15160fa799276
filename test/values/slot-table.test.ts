import { expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { narrow } from '../../src/base/numbers/int64';
import { Memory, NULL } from '../../src/memory/memory';
import { visitHandleAt } from '../../src/store/entries/slots';
import { SLOT_TABLE_BYTES, SlotTable } from '../../src/store/rows/slot-table';
import { Generator } from '../differential/generator';
import { SEEDS } from './harness';
import { failAllocations } from './shortage';

test.each(SEEDS)(
  'a slot table behaves as a sorted map, from empty to many chunks and back (seed %i)',
  (seed) => {
    const g = new Generator(seed);
    const memory = new Memory();
    memory.allocate(8);
    const emptyBytes = memory.usedBytes;
    const shortage = failAllocations(memory, () => g.chance(0.2));
    const table = new SlotTable(memory, new Block(Buffer.alloc(SLOT_TABLE_BYTES)), 0);
    const model = new Map();
    const sorted = () => [...model.keys()].sort((a, b) => (a < b ? -1 : 1));
    const anyKey = () =>
      narrow(
        g.pick(0n, 2n ** 31n - 300n, 2n ** 32n - 300n, 2n ** 53n - 300n, 2n ** 62n) + BigInt(g.int(0, 700)),
      );

    const add = (key) => {
      if (model.has(key)) return;
      const handle = memory.allocate(8);
      if (!shortage.during(() => table.add(key, handle))) model.set(key, handle);
    };
    const remove = (key) => {
      expect(table.find(key)).toBe(model.get(key) ?? NULL);
      if (!model.delete(key)) return;
      memory.free(table.handle);
      table.remove();
    };
    const check = () => {
      const keys = sorted();
      for (const from of g.some(20, 20, anyKey)) {
        expect(table.seek(from, false) ? table.key : undefined).toBe(keys.find((key) => key >= from));
        expect(table.seek(from, true) ? table.key : undefined).toBe(keys.findLast((key) => key <= from));
      }
      const descending = [];
      for (let isThere = table.last(); isThere; isThere = table.step(true)) descending.push(table.key);
      expect(descending.reverse()).toEqual(keys);
      let bytes = emptyBytes;
      const count = (handle) => {
        bytes += memory.capacity(handle);
        return handle;
      };
      let cursor = 0;
      do
        cursor = table.visitSlots(cursor, count, (block, at) =>
          Number(visitHandleAt(block, at, count) !== NULL),
        );
      while (cursor !== 0);
      expect(bytes).toBe(memory.usedBytes);
    };

    for (const order of [(keys) => keys, (keys) => keys.reverse(), (keys) => keys.sort(() => g.int(-1, 1))]) {
      for (const key of order(Array.from({ length: 1000 }, (_, i) => i))) add(key);
      check();
      for (let i = 0; i < 3000; i++) (g.chance(0.8) ? add : remove)(anyKey());
      check();
      for (const [i, key] of order(sorted()).entries()) {
        remove(key);
        if (i % 250 === 0) check();
      }
      expect(memory.usedBytes).toBe(emptyBytes);
    }
    expect(shortage.failures).toBeGreaterThan(5);
  },
);
