import { test } from 'vitest';
import { play } from '../support/cases';
import { startMayfly } from '../support/servers';

export const START = 1_800_000_000_000;

export const floats = (...numbers) => Buffer.from(Float32Array.from(numbers).buffer);

/** The same, as a word of a line that is typed in redis-cli. */
export const blob = (...numbers) =>
  `"${floats(...numbers)
    .toString('hex')
    .replace(/../g, '\\x$&')}"`;

/** A flat list of names and values, as an object. */
export const fieldsOf = (list) =>
  Object.fromEntries(list.flatMap((name, i) => (i % 2 === 0 ? [[name, list[i + 1]]] : [])));

/** A step that asks for the keys which match, where each key is one letter and `n` gives their order. */
export const finds = (query, keys, rest = 'DIALECT 2') => [
  `FT.SEARCH i ${JSON.stringify(query)} NOCONTENT SORTBY n ${rest}`,
  [keys.length, ...keys],
];

/** The Redis that tests compare with has no search, so these run on Mayfly alone. Each starts with `setUp`. */
export function casesAfter(setUp, stepsByName, protocol = 2) {
  for (const [name, steps] of Object.entries(stepsByName)) {
    test(name, async () => play(await (await startMayfly()).connect(protocol), [...setUp, ...steps]));
  }
}
