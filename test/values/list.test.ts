import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { End } from '../../src/types/list/list';
import { LIST } from '../../src/types/list/type';
import { Generator } from '../differential/generator';
import { contentOf, Harness, SEEDS } from './harness';

function listElement(g) {
  if (g.chance(0.002)) return 'h'.repeat(g.pick(5000, 65_535, 65_536));
  const digits = '01234567890123456789012'.slice(g.int(0, 2), g.int(2, 23));
  return g.pick('same', 'same', '42', digits, 'x'.repeat(g.pick(0, 1, 30, 231, 232, 300)));
}

const LIST_EDITS = [
  (g, list, model) => {
    const end = g.pick(End.Head, End.Tail);
    for (const element of g.some(1, g.pick(3, 3, 300), () => listElement(g))) {
      list.push(end, Slice.of(element));
      model.splice(end === End.Head ? 0 : model.length, 0, element);
    }
  },
  (g, list, model) => {
    const index = g.int(0, model.length);
    for (const element of g.some(1, g.pick(1, 60), () => listElement(g))) {
      list.insert(index, Slice.of(element));
      model.splice(index, 0, element);
    }
  },
  (g, list, model) => {
    const [end, count] = [g.pick(End.Head, End.Tail), g.int(0, g.chance(0.15) ? model.length : 0) || 1];
    if (count > model.length) return;
    const seen = [];
    const see = (element) => seen.push(element.toString());
    if (g.chance(0.5)) {
      for (let i = 0; i < count; i++) {
        see(list.peek(end));
        list.pop(end);
      }
    } else {
      list.forEachFrom(end, count, see);
      list.drop(end, count);
    }
    const expected = end === End.Head ? model.splice(0, count) : model.splice(-count).reverse();
    expect(seen.join()).toBe(expected.join());
  },
  (g, list, model) => {
    if (model.length === 0) return;
    const index = g.int(0, model.length - 1);
    expect(list.at(index).toString()).toBe(model[index]);
    model[index] = listElement(g);
    list.set(index, Slice.of(model[index]));
  },
  (g, list, model) => {
    if (model.length === 0) return;
    list.rotate(End.Tail, End.Head);
    expect(list.peek(End.Head).toString()).toBe(model.at(-1));
    model.unshift(model.pop());
    const [element, end, limit] = [listElement(g), g.pick(End.Head, End.Tail), g.pick(1, 16, 17, Infinity)];
    const indexes = model.flatMap((it, index) => (it === element ? [index] : []));
    const removed = (end === End.Head ? indexes : indexes.reverse()).slice(0, limit);
    expect(list.removeEqual(Slice.of(element), end, limit)).toBe(removed.length);
    for (const index of removed.sort((a, b) => b - a)) model.splice(index, 1);
  },
];

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([-2, -5, 1, 5])('a list behaves as an array, with list-max-listpack-size %i', (size) => {
    const g = new Generator(seed * 16 + size);
    const harness = new Harness(LIST, { 'list-max-listpack-size': size });
    const model = [];
    for (let step = 1; step <= 800; step++) {
      harness.edit((list) => {
        g.pick(...LIST_EDITS)(g, list, model);
        expect(list.size).toBe(model.length);
        if (step % 20 === 0) expect(contentOf(list).join() === model.join(), `step ${step}`).toBe(true);
      });
      if (step % 100 === 0) harness.churn();
    }
    harness.expectAllMemoryBack();
  });
});

test('a list gives memory back as scattered elements go', () => {
  const harness = new Harness(LIST, {});
  const filler = Slice.of('f'.repeat(100));
  harness.edit((list) => {
    for (let i = 0; i < 20_000; i++) list.append(i % 50 === 0 ? Slice.of('kept'.repeat(25)) : filler);
    expect(harness.bytes).toBeLessThan(20_000 * 104);
    while (list.removeEqual(filler, End.Head, 16) > 0);
    expect(harness.bytes).toBeLessThan(400 * 104 * 3);
  });
  harness.expectAllMemoryBack();
});
