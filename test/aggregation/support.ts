import { test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { play } from '../support/cases';
import { startMayfly } from '../support/servers';

export const STOCK = [
  ['FT.CREATE i PREFIX 1 s: SCHEMA name TEXT SORTABLE kind TAG SORTABLE price NUMERIC SORTABLE left NUMERIC'],
  ['HSET s:1 name "Wool Hat" kind Hat price 12.50 left 4 colours "red, blue"'],
  ['HSET s:2 name "wool sock" kind sock price 3 left 40 colours red'],
  ['HSET s:3 name "straw hat" kind hat price 100'],
  ['HSET s:4 name "silk sock" kind sock price 9 left 7 colours green'],
];

/** A slow machine must not run a test's query out of time. */
export async function start(settings = {}, protocol = 2) {
  const clock = new ManualClock(1_000_000);
  const server = await startMayfly({ 'search-timeout': 0, ...settings }, { clock });
  return { ...server, wire: await server.connect(protocol), pass: (ms) => clock.set(clock.now() + ms) };
}

/** The Redis that tests compare with has no search module, so these run on Mayfly alone. */
export function stories(stepsByName, { before = [], protocol = 2, settings = {} } = {}) {
  for (const [name, steps] of Object.entries(stepsByName))
    test(name, async () => play((await start(settings, protocol)).wire, [...before, ...steps]));
}

/** A row of a reply, from its words. */
export const row = (text) => text.split(' ').map((word) => word.replaceAll('~', ' '));
