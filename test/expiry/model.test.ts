// Runs generated commands and clock moves on Mayfly and on a model so plain that it is evidently right.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { startMayfly, until } from '../support/servers';

const START = 1_800_000_000_000;
const KEYS = ['a', 'b', 'c'];
const FIELDS = ['f', 'g', 'h'];

/** A database maps a key to `{ deadline, fields }`, where only a hash has fields: a map of their deadlines. */
class Model {
  now = START;
  databases = [new Map(), new Map()];

  /** Returns the events of what expires. */
  advance(ms) {
    this.now += ms;
    const events = [];
    for (const [db, keys] of this.databases.entries()) {
      for (const [key, { deadline, fields }] of keys) {
        const due = [...(fields ?? [])].filter(([, at]) => at <= this.now && at < deadline);
        for (const at of new Set(due.map(([, it]) => it)))
          events.push([at, `__keyevent@${db}__:hexpired ${key}`]);
        for (const [field] of due) fields.delete(field);
        if (fields?.size !== 0 && deadline <= this.now)
          events.push([deadline, `__keyevent@${db}__:expired ${key}`]);
        if (fields?.size === 0 || deadline <= this.now) keys.delete(key);
      }
    }
    return events;
  }

  /** Applies a step to database 0, and returns the command that does the same. */
  apply({ kind, key, other, field, ms }) {
    const [keys, second] = this.databases;
    const value = keys.get(key);
    const isString = value && !value.fields;
    // Keys get even deadlines and fields odd ones, so that it is clear which goes first.
    const [keyAt, fieldAt] = [this.now + ms * 2, this.now + ms * 2 - 1];
    const hash = () => keys.get(key) ?? keys.set(key, { deadline: Infinity, fields: new Map() }).get(key);
    switch (kind) {
      case 'set':
        keys.set(key, { deadline: ms % 2 ? keyAt : Infinity });
        return ms % 2 ? ['SET', key, 'v', 'PXAT', keyAt] : ['SET', key, 'v'.repeat(ms * 100)];
      case 'keep':
        keys.set(key, { deadline: value?.deadline ?? Infinity });
        return ['SET', key, 'v'.repeat(ms * 100), 'KEEPTTL'];
      case 'expire':
        if (value) value.deadline = keyAt;
        return ['PEXPIRE', key, keyAt - this.now];
      case 'persist':
        if (value) value.deadline = Infinity;
        return ['PERSIST', key];
      case 'delete':
        keys.delete(key);
        return ['DEL', key];
      case 'hset':
        if (!isString) hash().fields.set(field, Infinity);
        return ['HSET', key, field, 'v'.repeat(ms * 4)];
      case 'hsetex':
        if (!isString) hash().fields.set(field, fieldAt);
        return ['HSETEX', key, 'PXAT', fieldAt, 'FIELDS', 1, field, 'v'];
      case 'hexpire':
        if (value?.fields?.has(field)) value.fields.set(field, fieldAt);
        return ['HPEXPIREAT', key, fieldAt, 'FIELDS', 1, field];
      case 'hdel':
        if (value?.fields?.delete(field) && value.fields.size === 0) keys.delete(key);
        return ['HDEL', key, field];
      case 'rename':
        if (keys.delete(key)) keys.set(other, value);
        return ['RENAME', key, other];
      case 'copy':
        if (value) keys.set(other, structuredClone(value));
        return ['COPY', key, other, 'REPLACE'];
      case 'move':
        if (!second.has(key) && keys.delete(key)) second.set(key, value);
        return ['MOVE', key, 1];
      default:
        this.databases.reverse();
        return ['SWAPDB', 0, 1];
    }
  }

  /** Commands that show all of database 0, with their replies. */
  questions() {
    const [keys] = this.databases;
    const left = (deadline) =>
      deadline === undefined ? -2 : deadline === Infinity ? -1 : deadline - this.now;
    const hashes = [...keys].filter(([, value]) => value.fields);
    return [
      [['DBSIZE'], keys.size],
      ...KEYS.map((key) => [['PTTL', key], left(keys.get(key)?.deadline)]),
      ...hashes.map(([key, { fields }]) => [['HLEN', key], fields.size]),
      ...hashes.map(([key, { fields }]) => [
        ['HPTTL', key, 'FIELDS', 3, ...FIELDS],
        FIELDS.map((it) => left(fields.get(it))),
      ]),
    ];
  }
}

const KINDS =
  'advance advance set keep expire persist delete hset hsetex hsetex hexpire hdel rename copy move swap';
const step = fc.record({
  kind: fc.constantFrom(...KINDS.split(' ')),
  key: fc.constantFrom(...KEYS),
  other: fc.constantFrom(...KEYS),
  field: fc.constantFrom(...FIELDS),
  ms: fc.integer({ min: 1, max: 20 }),
});

/** A clock whose timers never fire, which leaves all expiry to the lazy checks. */
class TimerlessClock extends ManualClock {
  at() {
    return { cancel() {} };
  }
}

async function check(steps, clock, checksEvents) {
  const { connect, server } = await startMayfly({ 'notify-keyspace-events': 'Exh' }, { clock });
  const [wire, listener] = [await connect(), await connect()];
  await listener.call('PSUBSCRIBE', '*:*expired');
  const model = new Model();
  for (const it of steps) {
    if (it.kind === 'advance') {
      const expected = model.advance(it.ms * 2);
      clock.set(model.now);
      if (checksEvents) await expectEvents(listener, expected);
    } else await wire.call(...model.apply(it));
    const questions = model.questions();
    expect(await wire.pipeline(questions.map(([words]) => words))).toEqual(
      questions.map(([, reply]) => reply),
    );
  }
  await server.close();
}

/** Exactly these events, in the order of their deadlines. */
async function expectEvents(listener, expected) {
  listener.send('PING');
  const waiting = expected.toSorted(([a], [b]) => a - b);
  for (let message = await listener.next(); message[0] !== 'pong'; message = await listener.next()) {
    const index = waiting.findIndex(([, event]) => event === `${message[2]} ${message[3]}`);
    expect(waiting[index]?.[0], message.join(' ')).toBe(waiting[0]?.[0] ?? 'no event');
    waiting.splice(index, 1);
  }
  expect(waiting).toEqual([]);
}

const sequences = fc.array(step, { minLength: 60, maxLength: 120 });

test('active expiry follows the model, events included', () =>
  fc.assert(
    fc.asyncProperty(sequences, (steps) => check(steps, new ManualClock(START), true)),
    { seed: 1, numRuns: 25 },
  ));

test('lazy expiry alone follows the model', () =>
  fc.assert(
    fc.asyncProperty(sequences, (steps) => check(steps, new TimerlessClock(START), false)),
    { seed: 2, numRuns: 25 },
  ));

test('what is due but still in place is not counted, listed, picked or revived', async () => {
  const clock = new TimerlessClock(START);
  const wire = await (await startMayfly({}, { clock })).connect();
  const many = Array.from({ length: 3000 }, (_, i) => [`f${i}`, 'v']).flat();
  await wire.pipeline([
    ['SET', 'stays', 'v'],
    ['SET', 'counter', 41, 'PX', 10],
    ['HSETEX', 'small', 'PX', 10, 'FIELDS', 1, 'f', 'v'],
    ['HSETEX', 'large', 'PX', 10, 'FIELDS', 3000, ...many],
    ['HSETEX', 'partly', 'PX', 10, 'FIELDS', 3000, ...many],
    ['HSET', 'partly', 'kept', 'v'],
  ]);
  clock.set(START + 10);
  expect(await wire.call('DBSIZE')).toBe(2);
  expect((await wire.call('KEYS', '*')).sort()).toEqual(['partly', 'stays']);
  expect(await wire.call('HGETALL', 'partly')).toEqual(['kept', 'v']);
  expect(await wire.call('HLEN', 'partly')).toBe(1);
  expect(await wire.call('HSETNX', 'large', 'f2999', 'new')).toBe(1);
  expect(await wire.call('HGETALL', 'large')).toEqual(['f2999', 'new']);
  expect(await wire.call('EXPIRE', 'small', 100)).toBe(0);
  expect(
    await wire.pipeline([
      ['INCR', 'counter'],
      ['TTL', 'counter'],
    ]),
  ).toEqual([1, -1]);
});

test('expiry gives all memory back', async () => {
  const clock = new ManualClock(START);
  const { connect, engine } = await startMayfly({}, { clock });
  const wire = await connect();
  const { memory } = engine.keyspace.storage;
  const load = Array.from({ length: 30_000 }, (_, i) =>
    i % 2
      ? ['SET', i, 'v'.repeat(i % 2000), 'PX', 1 + (i % 50)]
      : ['HSETEX', i % 100, 'PX', 1 + (i % 70), 'FIELDS', 1, i, 'v'.repeat(i % 80)],
  );
  await wire.pipeline(load);
  expect(memory.usedBytes).toBeGreaterThan(10e6);
  await until(() => {
    clock.set(START + 100);
    return engine.keyspace.database(0).table.size === 0 && engine.keyspace.storage.reclaimer.pending === 0;
  });
  // The index's and the heap's smallest forms stay.
  expect(memory.usedBytes).toBeLessThan(128 * 1024);
});

test('on the real clock, nothing expires early and every event comes by itself', async () => {
  const { connect } = await startMayfly({ 'notify-keyspace-events': 'Ex' });
  const [wire, listener] = [await connect(), await connect()];
  await listener.call('SUBSCRIBE', '__keyevent@0__:expired');
  const deadlines = Array.from({ length: 50 }, (_, i) => Date.now() + 200 - 3 * i);
  await wire.pipeline(deadlines.map((deadline, i) => ['SET', `${deadline}/${i}`, 'v', 'PXAT', deadline]));
  for (const _ of deadlines) {
    const [, , key] = await listener.next();
    expect(Date.now()).toBeGreaterThan(parseInt(key, 10));
  }
});
