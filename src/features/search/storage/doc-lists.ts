// A set of documents is their ids, in order.

import { newInts } from './arrays';
import { BITS_PER_WORD, emptyBits, listBits, setBit } from './bits';

export type Docs = Int32Array;

export const NO_DOCS: Docs = new Int32Array(0);

/** Sorting an id costs about as much as looking at this many words of a bit set. */
const WORDS_PER_SORTED_ID = 16;

/** The first index from `from` on whose document is not below `doc`. It is quick for a short way. */
export function gallop(docs: Docs, from: number, doc: number): number {
  let low = from;
  let high = from;
  for (let step = 1; high < docs.length && docs[high] < doc; step *= 2) {
    low = high + 1;
    high = Math.min(docs.length, high + step);
  }
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (docs[middle] < doc) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Makes a set, in their own memory, of ids below `end` that come in any order and any number of times. */
export function toDocs(ids: Int32Array, end: number): Docs {
  if (ids.length * WORDS_PER_SORTED_ID * BITS_PER_WORD > end) {
    const bits = emptyBits(end);
    for (let i = 0; i < ids.length; i++) setBit(bits, ids[i]);
    return listBits(bits, ids);
  }
  ids.sort();
  let count = 0;
  for (let i = 0; i < ids.length; i++) if (i === 0 || ids[i] !== ids[i - 1]) ids[count++] = ids[i];
  return ids.subarray(0, count);
}

/** `test` is called in order. */
export function keepDocs(docs: Docs, test: (doc: number) => boolean): Docs {
  const kept = newInts(docs.length);
  let count = 0;
  for (let i = 0; i < docs.length; i++) if (test(docs[i])) kept[count++] = docs[i];
  return kept.subarray(0, count);
}

/** A test of membership, for documents that come in order. */
export function memberOf(docs: Docs): (doc: number) => boolean {
  let at = 0;
  return (doc) => {
    at = gallop(docs, at, doc);
    return at < docs.length && docs[at] === doc;
  };
}

export function common(a: Docs, b: Docs | undefined): Docs {
  if (!b) return a;
  return a.length < b.length ? keepDocs(a, memberOf(b)) : keepDocs(b, memberOf(a));
}
