// Runs generated commands, clock moves and restarts on Mayfly and on a model, and compares all that can be seen.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { follow, inStep, node } from '../replication/support';
import { startMayfly, temporaryFolder, until } from '../support/servers';
import { CHOICES, KEYS, MEMBERS, Model } from './model';
import { JumpingClock, readRecords, TimerlessClock } from './support';

const START = 1_800_000_000_000;
const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1);
/** How much more often than the rest. */
const EXTRA = {
  advance: 6,
  addTimed: 10,
  expireMember: 2,
  add: 1,
  store: 5,
  moveMember: 2,
  restore: 1,
  restart: 1,
};
const KINDS = [...CHOICES.kind, ...Object.entries(EXTRA).flatMap(([kind, times]) => Array(times).fill(kind))];

const step = fc.record({
  kind: fc.constantFrom(...KINDS),
  type: fc.constantFrom(...CHOICES.type),
  condition: fc.constantFrom(...CHOICES.condition),
  operation: fc.constantFrom(...CHOICES.operation),
  key: fc.constantFrom(...KEYS),
  other: fc.constantFrom(...KEYS),
  third: fc.constantFrom(...KEYS),
  name: fc.constantFrom(...MEMBERS),
  ms: fc.integer({ min: 1, max: 20 }),
});

/** A server, and perhaps a replica, beside the model. */
class Trial {
  model = new Model(START);

  /** A lazy server's timers do not fire, and it is asked only now and then, so that writes come upon what is due. */
  constructor({ isLazy = false, hasReplica = false, settings = {} }) {
    Object.assign(this, { isLazy, hasReplica });
    this.settings = { 'notify-keyspace-events': 'Exhsz', dir: temporaryFolder(), ...settings };
  }

  async run(steps) {
    if (this.hasReplica) this.replica = await this.startNode({});
    await this.start();
    for (const it of steps) {
      await (this[it.kind] ? this[it.kind](it) : this.primary.wire.call(...this.model.apply(it)));
      if (this.replica) await this.catchUp().then(() => this.compare(this.replica));
      if (!this.isLazy || it.ms > 15) await this.compare(this.primary);
    }
    await this.advance({ ms: 200 });
    this.primary.clock.set(this.model.now);
    await this.compare(this.primary);
    if (this.settings['expiry-stream']) await this.compareEntries();
    else expect(await this.primary.wire.call('DBSIZE')).toBe(this.model.keys.size);
    if (this.replica) await this.compareDigests();
    await Promise.all([this.primary.server.close(), this.replica?.server.close()]);
  }

  async advance({ ms }) {
    const events = this.model.advance(Math.ceil(ms / 4) * 2);
    this.replica?.clock.set(this.model.now);
    if (this.isLazy) return this.primary.clock.jump(this.model.now);
    this.primary.clock.set(this.model.now);
    await expectEvents(this.listener, events);
    const [, listed] = await this.primary.wire.run('MAYFLY DEADLINES COUNT 100');
    expect(listed.map(([key, , name, at]) => `${key} ${name ?? '-'} ${at}`).sort()).toEqual(
      this.model.deadlines(),
    );
    expect(listed).toEqual(listed.toSorted((a, b) => a[3] - b[3]));
  }

  /** Time passes while the server is down. */
  async restart({ ms }) {
    if (!this.settings.appendonly) await this.primary.wire.call('SAVE');
    else if (ms % 2) await this.rewriteLog();
    await this.primary.server.close();
    this.model.advance(ms * 2);
    this.replica?.clock.set(this.model.now);
    await this.start();
  }

  /** The key comes back from its own dump, without its own deadline. */
  async restore({ key }) {
    const payload = await this.primary.wire.call('DUMP', key);
    expect(payload !== null).toBe(this.model.keys.has(key));
    if (payload === null) return;
    expect(await this.primary.wire.call('RESTORE', key, 0, payload, 'REPLACE')).toBe('OK');
    this.model.keys.get(key).deadline = Infinity;
  }

  async startNode(settings) {
    const clock = new JumpingClock(this.model.now);
    return { ...(await node(startMayfly, settings, { clock })), clock };
  }

  async start() {
    this.primary = await this.startNode(this.settings);
    if (!this.isLazy) this.primary.clock.set(this.model.now);
    if (this.replica) await follow(this.replica, this.primary);
    this.listener = await this.primary.connect();
    await this.listener.call('PSUBSCRIBE', '*:*expired');
  }

  async rewriteLog() {
    await this.primary.wire.call('BGREWRITEAOF');
    await until(async () => (await this.primary.wire.info('aof_rewrite_in_progress')) === '0');
  }

  catchUp() {
    return inStep(this.primary, this.replica);
  }

  async compare({ wire }) {
    const questions = this.model.questions();
    const replies = await wire.pipeline(questions.map(([words]) => words));
    const inOrder = (reply) => (typeof reply?.[0] === 'string' ? reply.toSorted() : reply);
    expect(replies.map((reply, i) => [questions[i][0], inOrder(reply)])).toEqual(questions);
  }

  async compareEntries() {
    const { wire } = this.primary;
    const entries = [];
    for (const db of [1, 0]) {
      await wire.call('SELECT', db);
      for (const it of await readRecords(wire, this.settings['expiry-stream'])) {
        entries.push(`${it.key} ${it.field ?? it.member ?? '-'} ${it.deadline}`);
      }
    }
    expect(entries.sort()).toEqual(this.model.entries.sort());
  }

  async compareDigests() {
    await this.catchUp();
    expect(await this.replica.wire.run('DEBUG DIGEST')).toBe(await this.primary.wire.run('DEBUG DIGEST'));
  }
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

/** Each leans to one type, so that commands on several keys often find them alike. */
const sequences = fc
  .tuple(fc.constantFrom(...CHOICES.type), fc.array(step, { minLength: 100, maxLength: 120 }))
  .map(([type, steps]) => steps.map((it, i) => (i % 8 ? { ...it, type } : it)));

const LOG = { appendonly: 'yes', appendfsync: 'no' };
const STREAM = { 'expiry-stream': 'expired' };
const TABLES = {
  'hash-max-listpack-entries': 0,
  'set-max-listpack-entries': 0,
  'zset-max-listpack-entries': 0,
};

test.each([
  ['active expiry, with its events', 15, {}],
  ['lazy expiry', 15, { isLazy: true }],
  ['active expiry, the log and the expiry stream', 8, { settings: { ...LOG, ...STREAM, ...TABLES } }],
  ['lazy expiry, the log and the expiry stream', 8, { isLazy: true, settings: { ...LOG, ...STREAM } }],
  ['a replica of active expiry', 4, { hasReplica: true, settings: STREAM }],
  ['a replica of lazy expiry', 4, { hasReplica: true, isLazy: true, settings: LOG }],
])('the model holds for %s', (title, runs, options) =>
  fc.assert(
    fc.asyncProperty(sequences, (steps) => new Trial(options).run(steps)),
    { seed: title.length, numRuns: runs * SEEDS, endOnFailure: true, unbiased: true },
  ),
);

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
