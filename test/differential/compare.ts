// Sends the same generated commands to Mayfly and a reference server, and compares replies, events and data.
// MAYFLY_SEEDS=50 tries more seeds than the usual run.

import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { hasRedis, hasValkey, startMayfly, startRedis, startValkey } from '../support/servers';
import { plain } from '../support/wire';
import { Generator } from './generator';
import { approximateMs, exact, sorted, sortedPairs } from './relaxations';

const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1);
const SPOILED_SHARE = 0.12;
const END_OF_EVENTS = '__key:end';

/** How to read all of a key, by type. */
const READERS = {
  string: (key) => [['GET', key]],
  hash: (key) => [['HGETALL', key], sortedPairs],
  list: (key) => [['LRANGE', key, 0, -1]],
  set: (key) => [['SMEMBERS', key], sorted],
  zset: (key) => [['ZRANGE', key, 0, -1, 'WITHSCORES']],
  stream: (key) => [['XRANGE', key, '-', '+']],
  vectorset: (key) => [['VRANGE', key, '-', '+']],
};

/**
 * A rule is a function from a `Generator` to a step. A step is a command's words, or an object with `words` and
 * optionally `relax` (see relaxations.ts), `intact` (never spoil it) and `waitMs` (after it); or `{ steps }`.
 */
export function* stepsFrom(rules, generator, count) {
  for (let i = 0; i < count; i++) {
    const made = generator.pick(...rules)(generator);
    for (const step of made.steps ?? [made]) {
      const { words, ...rest } = Array.isArray(step) ? { words: step } : step;
      const flat = words.flat(Infinity).map(String);
      const spoils = !made.steps && !rest.intact && generator.chance(SPOILED_SHARE);
      yield { ...rest, words: spoils ? generator.spoil(flat) : flat };
    }
  }
}

class Comparison {
  history = [];

  constructor(wires) {
    this.wires = wires;
  }

  async step(words, relax = exact) {
    this.history.push(words.map((word) => JSON.stringify(String(word).slice(0, 40))).join(' '));
    const frames = await Promise.all(this.wires.map((wire) => wire.frame(...words)));
    this.check(...relax(...frames));
    return plain(frames[1]);
  }

  check(ours, theirs) {
    if (JSON.stringify(ours) === JSON.stringify(theirs)) return;
    expect(ours, `after:\n${this.history.slice(-12).join('\n')}\n`).toEqual(theirs);
  }

  /** Compares every key in the first few databases. */
  async data() {
    for (const db of [0, 1, 2]) {
      await this.step(['SELECT', db]);
      for (const key of await this.step(['KEYS', '*'], sorted)) {
        await this.step(...READERS[await this.step(['TYPE', key])](key));
        await this.step(['PEXPIRETIME', key], approximateMs);
      }
    }
  }
}

/** Checks that two servers hold the same data. */
export function expectSameData(ours, theirs) {
  return new Comparison([ours, theirs]).data();
}

async function eventsOf(listener, publisher) {
  await publisher.call('PUBLISH', END_OF_EVENTS, '');
  const events = [];
  for (let message = await listener.next(); message[2] !== END_OF_EVENTS; message = await listener.next()) {
    events.push(`${message[2]} ${message[3]}`);
  }
  return events;
}

async function compare(rules, seed, protocol, { steps, spread, settings, reference }) {
  const all = { 'notify-keyspace-events': reference === 'Redis' ? 'EAnoc' : 'EAn', ...settings };
  const servers = await Promise.all([
    startMayfly(all),
    (reference === 'Redis' ? startRedis : startValkey)(all),
  ]);
  const connectAll = (version) => Promise.all(servers.map((server) => server.connect(version)));
  const [listeners, publishers] = [await connectAll(2), await connectAll(2)];
  for (const listener of listeners) await listener.call('PSUBSCRIBE', '__key*');
  const comparison = new Comparison(await connectAll(protocol));

  for (const { words, relax, waitMs } of stepsFrom(rules, new Generator(seed, spread), steps)) {
    await comparison.step(words, relax);
    if (waitMs) await sleep(waitMs);
    else
      comparison.check(
        ...(await Promise.all(listeners.map((listener, i) => eventsOf(listener, publishers[i])))),
      );
  }
  await comparison.data();
  // Valkey's digest leaves out fields' deadlines, and computed scores may differ in their last bits.
  if (reference === 'Redis' && !/sorted|geo/i.test(expect.getState().currentTestName))
    await comparison.step(['DEBUG', 'DIGEST']);
}

export function differential(
  title,
  rules,
  { steps = 1000, spread = 8, settings = {}, reference = 'Redis' } = {},
) {
  describe.skipIf(!(reference === 'Redis' ? hasRedis : hasValkey))(`${title}, against ${reference}`, () => {
    for (let seed = 0; seed < SEEDS * 2; seed++) {
      const protocol = 2 + (seed % 2);
      test(`seed ${seed}, RESP${protocol}`, () =>
        compare(rules, seed, protocol, { steps, spread, settings, reference }));
    }
  });
}
