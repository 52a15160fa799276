import { test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { ModuleWriter } from '../../src/store/rdb/module-records';
import { RdbWriter } from '../../src/store/rdb/writer';
import { bytes, moduleId, seal } from '../persistence/encodings';
import { range } from '../persistence/support';
import { play } from '../support/cases';
import { startMayfly } from '../support/servers';

export async function start(settings = {}, protocol = 2) {
  const server = await startMayfly(settings);
  return { ...server, wire: await server.connect(protocol) };
}

/** One test for each list of steps. The Redis that tests compare with does not have the module. */
export function scripts(stepsByName, { settings = {}, protocol = 2 } = {}) {
  for (const [name, steps] of Object.entries(stepsByName)) {
    test(name, async () => play((await start(settings, protocol)).wire, steps));
  }
}

export const named = (prefix, count) => range(count, (i) => `${prefix}${i}`);
export const sum = (numbers) => numbers.reduce((total, it) => total + it, 0);
export const factsOf = (flat) =>
  Object.fromEntries(range(flat.length / 2, (i) => flat.slice(2 * i, 2 * i + 2)));

export const double = (value) => ({ double: value });

/** A payload with a module's record. A value is an integer, a `double` or a Buffer. */
export function payloadOf(name, version, values) {
  const writer = new RdbWriter(false);
  const out = new ModuleWriter(writer);
  for (const value of values) {
    if (Buffer.isBuffer(value)) out.string(Slice.of(value));
    else if (typeof value === 'object') out.double(value.double);
    else out.unsigned(value);
  }
  out.end();
  return seal(bytes(7, moduleId(name, version), ...writer.take()), 11);
}

/** All of a filter, as pairs of an iterator and its data. `prefix` is BF or CF. */
export async function chunksOf(wire, prefix, key) {
  const chunks = [];
  for (let iterator = 0; ; ) {
    const chunk = await wire.call(`${prefix}.SCANDUMP`, key, iterator);
    [iterator] = chunk;
    if (iterator === 0) return chunks;
    chunks.push(chunk);
  }
}

/** Makes one value of each type, small or of more than a megabyte. */
export const creations = (isHuge) => [
  ['BF.RESERVE', 'bf', 0.001, isHuge ? 600_000 : 8],
  ['CF.RESERVE', 'cf', isHuge ? 1_500_000 : 16, 'BUCKETSIZE', 3, 'EXPANSION', 2],
  ['CMS.INITBYDIM', 'cms', isHuge ? 100_000 : 5, 3],
  ['CMS.INITBYDIM', 'wide', isHuge ? 70_000 : 3, 2, 'CELL_SIZE', 8],
  ['TOPK.RESERVE', 'topk', 4, isHuge ? 50_000 : 3, 3, 0.9],
  ['TDIGEST.CREATE', 'td', 'COMPRESSION', 10],
];

export const KEYS = creations(false).map(([, key]) => key);

/** Writes to each of those. */
export function changes(i) {
  const [item, other] = [`item ${(i * i) % 47}`, `item ${i}`];
  return [
    ['BF.MADD', 'bf', item, other],
    ['CF.ADD', 'cf', other],
    ['CF.DEL', 'cf', `item ${i >> 2}`],
    ['CMS.INCRBY', 'cms', item, i, other, 1],
    ['CMS.INCRBY', 'wide', item, 2n ** 50n],
    ['TOPK.INCRBY', 'topk', item, i % 9, other, 1],
    ['TDIGEST.ADD', 'td', (i * 37) % 101, i / 7],
  ];
}

export const manyChanges = (count, from = 0) => range(count, (i) => changes(from + i)).flat();
