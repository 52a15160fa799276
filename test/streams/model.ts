// A stream as plain data, with edits that change it and the real value alike. Here an ID is one 128-bit integer.
// Each edit changes the model only once the real change is made, so the two agree even if that throws.

import { expect } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { narrow } from '../../src/base/numbers/int64';
import { StreamId } from '../../src/types/stream/id';
import { RELEASED } from '../../src/types/stream/pending';

const MS = 2n ** 64n;

const idOf = (number) => StreamId.of(narrow(number / MS), narrow(number % MS));
const numberOf = (id) => BigInt(id.ms) * MS + BigInt(id.sequence);
const sorted = (map) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
const byMoment = ([, a], [, b]) => a.moment - b.moment;
/** As of a pending entry. The moment stays out of the model's text. */
const held = (owner, deliveries, moment) => Object.assign([owner, deliveries], { moment });

export class Model {
  lastId = 0n;
  /** Each is an ID and its words, joined. */
  entries = [];
  /** By name: the names of its consumers, and by ID the owner and deliveries of its pending entries. */
  groups = new Map();
  /** By name, its idempotent IDs with their entries' IDs, oldest first. */
  producers = new Map();
  maxSize = 100;
  /** Pending entries are claimed in the order of their moments. */
  moment = 0;

  toString() {
    const groups = sorted(this.groups).map(([name, { consumers, pending }]) => {
      const all = sorted(pending);
      const owned = new Map([...consumers].sort().map((it) => [it, []]));
      for (const item of all) owned.get(item[1][0])?.push(item);
      const released = all
        .filter(([, [owner]]) => owner === '')
        .sort(byMoment)
        .map(([id]) => id);
      return [name, all.length, all, released, [...owned].map(([it, items]) => [it, items.length, items])];
    });
    const producers = sorted(this.producers).map(([name, iids]) => [name, [...iids]]);
    return [this.entries.length, this.entries, groups, producers].join('\n');
  }
}

function entriesOf(cursor, limit = Infinity) {
  const entries = [];
  while (entries.length < limit && cursor.next()) {
    const words = Array.from({ length: cursor.fieldCount }, () => `${cursor.field()} ${cursor.value()}`);
    entries.push([numberOf(cursor.id), words.join(' ')]);
  }
  return entries;
}

function claimOrderOf(group, limit) {
  const order = [];
  while (order.length < limit) order.push(group.nextToClaim(order.at(-1)));
  return order.map(({ id }) => numberOf(id));
}

function producersOf({ ledger }) {
  return (ledger?.roster.sortedSerials ?? []).flatMap((serial) => {
    const producer = ledger.producerAt(serial);
    const iids = [];
    producer.forEach((iid, id) => {
      iids.push([String(iid), numberOf(id)]);
    });
    return iids.length > 0 ? [[producer.name, iids]] : [];
  });
}

/** In the form of `Model.toString`. */
export function describeStream(stream) {
  const pendingOf = (group, consumer) => {
    const items = [];
    group.walkPending(StreamId.MIN, consumer, ({ id, owner, deliveries }) =>
      items.push([numberOf(id), owner === RELEASED ? '' : group.consumerAt(owner).name, deliveries]),
    );
    return [(consumer ?? group).pendingCount, items];
  };
  const groups = stream.groups.map((group) => [
    group.name,
    ...pendingOf(group),
    claimOrderOf(group, group.releasedCount),
    group.consumers.map((it) => [it.name, ...pendingOf(group, it)]),
  ]);
  return [stream.size, entriesOf(stream.entries()), groups, producersOf(stream)].join('\n');
}

/** Mostly close behind the last, and now and then across a limit of the ways that IDs are stored. */
function nextId(g, { lastId }) {
  const nextMs = lastId - (lastId % MS) + MS;
  if (g.chance(0.99))
    return g.pick(lastId + 1n, lastId + 1n, nextMs, nextMs + BigInt(g.int(0, 300)) * (MS + 1n));
  const near = (power) => 2n ** BigInt(power) + BigInt(g.int(-2, 1));
  return nextMs + g.pick(near(g.pick(28, 32, 50, 53)) * MS, near(g.pick(31, 32, 53)), MS - 2n);
}

function wordsOf(g) {
  const value = () =>
    g.pick(
      g.int(-3, 200),
      2 ** g.pick(30, 31, 52) - g.int(0, 1),
      '07',
      'v'.repeat(g.pick(0, 9, g.int(235, 260))),
    );
  if (g.chance(0.003)) return ['f', 'h'.repeat(70_000)];
  return g.chance(0.8) ? ['f', value(), 'g', value()] : g.some(1, 3, () => [value(), value()]).flat();
}

/** At or next to that of some entry. */
function someId(g, { entries, lastId }) {
  const id = entries.length > 0 ? entries[g.int(0, entries.length - 1)][0] : lastId;
  return id > MS ? id + g.pick(0n, 0n, 0n, 1n, -1n, MS, -MS) : id;
}

const nameOf = (g, count) => `n${g.int(1, count)}`.padEnd(g.chance(0.02) ? 300 : 0, '.');

function openGroup(g, stream, model, name = g.pick('main', 'main', 'main', nameOf(g, 100))) {
  expect(stream.group(Slice.of(name)) !== undefined).toBe(model.groups.has(name));
  if (!model.groups.has(name)) {
    stream.addGroup(Slice.of(name), StreamId.MIN, 0);
    model.groups.set(name, { consumers: new Set(), pending: new Map() });
  }
  return [stream.group(Slice.of(name)), model.groups.get(name), name];
}

function openConsumer(g, group, { consumers }, name = g.pick('amy', 'bob', nameOf(g, 200))) {
  expect(group.consumer(Slice.of(name)) !== undefined).toBe(consumers.has(name));
  if (!consumers.has(name)) group.addConsumer(Slice.of(name), 0);
  consumers.add(name);
  return [group.consumer(Slice.of(name)), name];
}

/** A stretch of the IDs, or a scattering. */
function someOf(g, ids, most) {
  const first = g.pick(0, g.int(0, ids.length), Math.max(0, ids.length - most));
  if (ids.length === 0 || g.chance(0.6)) return ids.slice(first, first + g.int(1, most));
  return g.some(1, most, () => ids[g.int(0, ids.length - 1)]);
}

function append(g, stream, model) {
  for (let left = g.pick(1, 3, 120); left > 0; left--) {
    const [id, words] = [nextId(g, model), wordsOf(g).map(String)];
    stream.append(
      idOf(id),
      words.map((it) => Slice.of(it)),
    );
    model.entries.push([id, words.join(' ')]);
    model.lastId = id;
  }
}

function read(g, stream, model) {
  const [low, high] = [someId(g, model), someId(g, model)];
  const expected = model.entries.filter(([id]) => id >= low && id <= high);
  const isReversed = g.chance(0.5);
  expect(entriesOf(stream.entries(idOf(low), idOf(high), isReversed), 20)).toEqual(
    (isReversed ? expected.reverse() : expected).slice(0, 20),
  );
}

function remove(g, stream, model) {
  const ids = model.entries.map(([id]) => id);
  for (const id of someOf(g, ids, g.pick(3, 40))) {
    const index = model.entries.findIndex(([it]) => it === id);
    expect(stream.delete(idOf(id))).toBe(index >= 0);
    if (index >= 0) model.entries.splice(index, 1);
  }
}

function trim(g, stream, { entries }) {
  const count = Math.min(entries.length, g.pick(1, 5, g.int(0, 150)));
  const threshold =
    count < entries.length && g.chance(0.5) ? idOf(entries[count][0]) : entries.length - count;
  const isApproximate = g.chance(0.5);
  const removed = stream.trim({ threshold, isApproximate, limit: Infinity });
  expect(isApproximate ? Math.max(removed, count) : removed).toBe(count);
  entries.splice(0, removed);
}

function assign(g, stream, model) {
  const [group, state] = openGroup(g, stream, model);
  const [consumer, name] = openConsumer(g, group, state);
  const ids = model.entries.map(([id]) => id);
  for (const id of someOf(g, ids, g.pick(2, 400))) {
    const deliveries = g.pick(1, 2n ** 63n - 1n);
    const time = g.int(1, 3);
    group.assign(idOf(id), consumer, time, deliveries);
    state.pending.set(id, held(name, deliveries, time * 1e9 + model.moment++));
  }
}

function release(g, stream, model) {
  const [group, { pending }] = openGroup(g, stream, model);
  const ids = g.chance(0.8) ? [...pending.keys()] : model.entries.map(([id]) => id);
  for (const id of someOf(g, ids, g.pick(2, 200))) {
    group.release(idOf(id), 7);
    pending.set(id, held('', 7, model.moment++));
  }
}

function listClaimable(g, stream, model) {
  const [group, { pending }] = openGroup(g, stream, model);
  expect(claimOrderOf(group, pending.size).join()).toBe(
    [...pending]
      .sort(byMoment)
      .map(([id]) => id)
      .join(),
  );
}

function produce(g, stream, model) {
  if (g.chance(0.05)) {
    const maxSize = g.pick(1, 30, 100);
    if (stream.limitIdempotence(100, maxSize)) model.producers.clear();
    model.maxSize = maxSize;
  }
  const name = g.pick('main', nameOf(g, 30));
  const ledger = stream.openLedger();
  const producer = ledger.openProducer(Slice.of(name));
  for (let left = g.pick(1, 150); left > 0; left--) {
    const [iid, iids] = [nameOf(g, 300), model.producers.get(name) ?? new Map()];
    const known = producer.find(Slice.of(iid));
    expect(known && numberOf(known)).toBe(iids.get(iid));
    if (known) continue;
    // From the future, so that none expires.
    const id = MS ** 2n - BigInt(g.int(1, 1000));
    producer.makeRoomFor(Slice.of(iid));
    ledger.record(producer, Slice.of(iid), idOf(id));
    model.producers.set(name, iids.set(iid, id));
    if (iids.size > model.maxSize) iids.delete(iids.keys().next().value);
  }
  ledger.sweep();
}

function acknowledge(g, stream, model) {
  const [group, { pending }] = openGroup(g, stream, model);
  const ids = sorted(pending).map(([id]) => id);
  expect(group.lastPendingId && numberOf(group.lastPendingId)).toBe(ids.at(-1));
  for (const id of someOf(g, ids, g.pick(2, 200)))
    expect(group.acknowledge(idOf(id))).toBe(pending.delete(id));
}

function join(g, stream, model) {
  const [group, state] = openGroup(g, stream, model);
  for (let left = g.pick(1, 30); left > 0; left--) openConsumer(g, group, state);
}

function leave(g, stream, model) {
  const [group, state, groupName] = openGroup(g, stream, model);
  if (g.chance(groupName === 'main' ? 0.03 : 0.5)) {
    stream.removeGroup(group);
    return model.groups.delete(groupName);
  }
  for (const name of [...state.consumers].filter(() => g.chance(0.2))) {
    const [consumer] = openConsumer(g, group, state, name);
    try {
      group.removeConsumer(consumer);
      state.consumers.delete(name);
    } finally {
      // It may stop half way.
      for (const [id, [owner]] of state.pending)
        if (owner === name && !group.findPending(idOf(id))) state.pending.delete(id);
    }
  }
}

export const EDITS = [
  append,
  append,
  read,
  read,
  remove,
  trim,
  assign,
  assign,
  acknowledge,
  join,
  leave,
  release,
  listClaimable,
  produce,
];
