import { describe, expect, test } from 'vitest';
import { BlockPool } from '../../src/base/bytes/block-pool';
import { Slice } from '../../src/base/bytes/slice';
import { ReplyWriter } from '../../src/resp/writer';
import { End } from '../../src/types/list/list';
import { LIST } from '../../src/types/list/type';
import { Generator } from '../differential/generator';
import { contentOf, Harness, SEEDS } from './harness';
import { failAllocations } from './shortage';

function listElement(g) {
  if (g.chance(0.002)) return 'h'.repeat(g.pick(5000, 65_535, 65_536));
  const digits = '01234567890123456789012'.slice(g.int(0, 2), g.int(2, 23));
  return g.pick('same', 'same', '42', digits, 'x'.repeat(g.pick(0, 1, 30, 231, 232, 300)));
}

function replyOf(list, end, from, count) {
  const reply = new ReplyWriter(new BlockPool());
  list.replyWith(reply, end, from, count);
  const lines = reply.block.bytes.toString('latin1', 0, reply.length).split('\r\n');
  return lines.filter((_, i) => i > 0 && i % 2 === 0);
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
    if (g.chance(0.5)) {
      for (let i = 0; i < count; i++) {
        seen.push(list.peek(end).toString());
        list.pop(end);
      }
    } else {
      seen.push(...replyOf(list, end, 0, count));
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
    const [element, end, limit] = [listElement(g), g.pick(End.Head, End.Tail), g.pick(1, 2, 17, Infinity)];
    const indexes = model.flatMap((it, index) => (it === element ? [index] : []));
    const removed = (end === End.Head ? indexes : indexes.reverse()).slice(0, limit);
    expect(list.removeEqual(Slice.of(element), end, limit)).toBe(removed.length);
    for (const index of removed.sort((a, b) => b - a)) model.splice(index, 1);
  },
];

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    ['short', 40, false],
    ['short', 120, true],
    ['long', Infinity, false],
    ['long', Infinity, true],
  ])('a %s list behaves as an array (up to %f elements, negative handles %s)', (_, most, isNegative) => {
    const g = new Generator(seed * 1000 + Math.min(most, 500) + isNegative);
    const harness = new Harness(LIST);
    if (isNegative) harness.withNegativeHandles();
    const model = [];
    for (let step = 1; step <= 800; step++) {
      harness.edit((list) => {
        g.pick(...LIST_EDITS)(g, list, model);
        list.drop(End.Tail, model.splice(most).length);
        expect(list.size).toBe(model.length);
        if (step % 20 === 0) expect(contentOf(list).join() === model.join(), `step ${step}`).toBe(true);
      });
      if (step % 100 === 0) harness.churn();
    }
    harness.expectAllMemoryBack();
  });

  test('an edit that runs out of memory is made whole or not at all', () => {
    const g = new Generator(seed);
    const harness = new Harness(LIST);
    const shortage = failAllocations(harness.storage.memory, () => g.chance(0.3));
    let model = [];
    for (let step = 0; step < 3000; step++) {
      const [element, index] = [listElement(g), g.int(0, model.length - 1)];
      const isGrowing = model.length < 3 || step % 1000 < 700;
      const [edit, edited] = isGrowing
        ? g.pick(
            [(list) => list.push(End.Head, Slice.of(element)), [element, ...model]],
            [(list) => list.push(End.Tail, Slice.of(element)), [...model, element]],
            [
              (list) => list.insert(list.size >> 1, Slice.of(element)),
              model.toSpliced(model.length >> 1, 0, element),
            ],
          )
        : g.pick(
            [(list) => list.pop(End.Head), model.slice(1)],
            [(list) => list.set(index, Slice.of(element)), model.with(index, element)],
            [(list) => list.rotate(End.Tail, End.Head), [model.at(-1), ...model.slice(0, -1)]],
            [
              (list) => list.removeEqual(Slice.of(element), End.Head, Infinity),
              model.filter((it) => it !== element),
            ],
          );
      harness.edit((list) => {
        const hasFailed = shortage.during(() => edit(list));
        const content = contentOf(list);
        expect(content.join() === edited.join() || (hasFailed && content.join() === model.join())).toBe(true);
        model = content;
      });
    }
    expect(shortage.failures).toBeGreaterThan(50);
    harness.expectAllMemoryBack();
  });
});

test('a capped list settles in one slot, with little to spare', () => {
  const harness = new Harness(LIST);
  const handles = new Set();
  for (let i = 0; i < 2000; i++) {
    harness.edit((list) => {
      list.push(End.Head, Slice.of('e'.repeat(100)));
      list.drop(End.Tail, Math.max(0, list.size - 50));
      if (i > 100) handles.add(list.entry.handle);
    });
  }
  expect(handles.size).toBe(1);
  expect(harness.bytes).toBeLessThan(50 * 101 * 1.25);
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
