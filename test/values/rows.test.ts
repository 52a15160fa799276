import { expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { Memory } from '../../src/memory/memory';
import { ROWS_HEADER_BYTES, Rows } from '../../src/store/rows/rows';
import { SlotWalk } from '../../src/store/rows/slot-walk';
import { Generator } from '../differential/generator';
import { SEEDS } from './harness';

const ROW_BYTES = 12;

test.each(SEEDS)('rows behave as an array, and leave their neighbours alone (seed %i)', (seed) => {
  const g = new Generator(seed);
  const memory = new Memory();
  memory.allocate(8);
  const emptyBytes = memory.usedBytes;
  const home = new Block(Buffer.alloc(2 * ROWS_HEADER_BYTES));
  const open = (which) => new Rows(memory, ROW_BYTES, home, which * ROWS_HEADER_BYTES);
  const models = [[], []];
  for (let step = 0; step < 6000; step++) {
    const which = g.int(0, 1);
    const [rows, model] = [open(which), models[which]];
    const index = g.pick(0, model.length, g.int(0, model.length));
    if (g.chance(step % 2000 < 1200 ? 0.9 : 0.3)) {
      const at = rows.insert(index);
      rows.block.bytes.fill(step % 256, at, at + ROW_BYTES);
      rows.set(index, 4, step);
      model.splice(index, 0, step);
    } else {
      const from = Math.max(0, index - 1);
      rows.remove(from, model.splice(from, g.int(1, 4)).length);
    }
    if (step % 10 > 0) continue;
    const other = open(1 - which);
    expect(Array.from({ length: other.length }, (_, i) => other.get(i, 4))).toEqual(models[1 - which]);
    expect(memory.usedBytes - emptyBytes).toBeLessThan(models.flat().length * ROW_BYTES * 6 + 600);
  }
  for (const which of [0, 1]) open(which).clear();
  expect(memory.usedBytes).toBe(emptyBytes);
});

test('a walk through parts of parts comes to each once, in short steps', () => {
  const tree = [[[], Array(700).fill([]), []], ...Array(300).fill([[], [[]]]), [Array(1000).fill([[]])]];
  const pathsIn = (part, path) => [path, ...part.flatMap((it, i) => pathsIn(it, `${path}/${i}`))];
  const seen = [];
  const visitPart = (walk, part, path, cursor) => {
    if (cursor === 0) seen.push(path);
    return walk.parts(part.length, cursor, (i, inner) => visitPart(walk, part[i], `${path}/${i}`, inner));
  };
  let cursor = 0;
  do {
    const before = seen.length;
    cursor = visitPart(new SlotWalk((handle) => handle), tree, '', cursor);
    expect(seen.length - before).toBeLessThan(300);
  } while (cursor !== 0);
  expect(seen).toEqual(pathsIn(tree, ''));
});
