// What the record behind MAYFLY WHY costs pipelined writes. One server takes the same requests with the record on and
// off in turn, since two processes differ by more than it costs.

import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { batches, fill, padded, replay, type Words } from '../support/load';
import type { Figures } from '../support/report';
import type { RunningServer } from '../support/servers';

const KEYS = 100_000;
const COMMANDS = 100_000;
const PIPELINE = 64;
const CONNECTIONS = 8;
const PAIRS = 24;
/** The first pairs, in which V8 is still compiling. */
const UNCOUNTED_PAIRS = 4;
/** Enough to fill the record, which makes it dearer to look a key up in. */
const EXPIRIES = 10_000;
/** A prime, so that keys come in no order. */
const STRIDE = 7919;

const keyAt = (i: number): string => `key:${padded((i * STRIDE) % KEYS)}`;

const WRITES: Readonly<Record<string, (i: number) => Words>> = {
  'SET over a key': (i) => ['SET', keyAt(i), VALUE],
  'SET and DEL': (i) => (i % 2 === 0 ? ['SET', keyAt(i), VALUE] : ['DEL', keyAt(i - 1)]),
  'HSET and HDEL': (i) =>
    i % 2 === 0 ? ['HSET', `h${keyAt(i)}`, 'field', VALUE] : ['HDEL', `h${keyAt(i - 1)}`, 'field'],
};

async function timeOnce(server: RunningServer, work: readonly Buffer[], isOn: boolean): Promise<number> {
  await server.call('CONFIG', 'SET', 'removal-record', isOn ? 'yes' : 'no');
  await fill(server, 2 * EXPIRIES, (i) =>
    i % 2 === 0 ? ['SET', `gone:${i}`, 1] : ['EXPIRE', `gone:${i - 1}`, 0],
  );
  await replay(server, work.slice(0, work.length / 4), CONNECTIONS);
  const before = server.cpuNs();
  await replay(server, work, CONNECTIONS);
  return (server.cpuNs() - before) / COMMANDS;
}

async function measure(bench: Bench, make: (i: number) => Words): Promise<Figures> {
  const server = await bench.start('Mayfly');
  const work = [...batches(COMMANDS, PIPELINE, make)];
  await fill(server, KEYS, (i) => ['SET', keyAt(i), VALUE]);
  const totals = { off: 0, on: 0 };
  for (let pair = 0; pair < PAIRS; pair++) {
    // Each goes first half of the time.
    for (const state of pair % 2 === 0 ? (['off', 'on'] as const) : (['on', 'off'] as const)) {
      const ns = await timeOnce(server, work, state === 'on');
      if (pair >= UNCOUNTED_PAIRS) totals[state] += ns / (PAIRS - UNCOUNTED_PAIRS);
    }
  }
  await server.stop();
  return {
    'Off, ns a command': Math.round(totals.off),
    'On, ns a command': Math.round(totals.on),
    'Cost, %': 100 * (totals.on / totals.off - 1),
  };
}

export const scenario: Scenario = async (bench) => {
  const writes = Object.entries(WRITES).filter(([name]) => bench.options.only.test(name));
  const figures = await bench.medians(async () => {
    const round: Figures[] = [];
    for (const [, make] of writes) round.push(await measure(bench, make));
    return round;
  });
  const table = bench.table(`The record of removals: server CPU at pipeline ${PIPELINE}`, figures);
  return [{ ...table, columns: ['', ...writes.map(([name]) => name)] }];
};
