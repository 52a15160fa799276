import { ReplyError } from '../../../base/errors';
import { compareValues, type Value } from '../expressions/value';
import type { NumberIndex } from '../indexing/number-index';
import type { Matches } from '../plans/matches';
import type { Query } from '../query/query';
import { FieldType } from '../schema/definition';
import { newDoubles, newInts } from '../storage/arrays';

/** An order of matches. */
export interface Ranking {
  /** Less comes first, and NaN last. */
  keyAt(place: number): number;
  /** For equal keys. */
  breakTie(a: number, b: number): number;
}

export function byScore(matches: Matches): Ranking {
  return {
    keyAt: (place) => -matches.scoreAt(place),
    breakTie: (a, b) => matches.sequenceAt(a) - matches.sequenceAt(b),
  };
}

export function checkSortable({ index, distanceNames }: Query, name: string): void {
  if (!index.field(name) && !distanceNames.includes(name))
    throw new ReplyError(`Property \`${name}\` not loaded nor in schema`);
}

export function sortValueAt(
  matches: Matches,
  { options }: Query,
  name: string,
  place: number,
): Value | undefined {
  const field = matches.index.field(name);
  return field
    ? matches.sourceAt(place).sortValue(field, options.loadingDialect)
    : matches.distanceAt(name, place);
}

/** Documents without the property come last, in either direction. */
export function byProperty(matches: Matches, query: Query, name: string, isDescending: boolean): Ranking {
  const { docs, index } = matches;
  const sign = isDescending ? -1 : 1;
  const bySequence = (a: number, b: number): number => sign * (matches.sequenceAt(a) - matches.sequenceAt(b));
  const field = index.field(name);
  if (!field)
    return { keyAt: (place) => sign * (matches.distanceAt(name, place) ?? NaN), breakTie: bySequence };
  const part = index.contents.partOf(field);
  if (field.type === FieldType.Numeric) {
    const numbers = part.index as NumberIndex;
    return { keyAt: (place) => sign * numbers.firstOf(docs[place]), breakTie: bySequence };
  }
  const valueAt = recent((place) => {
    query.budget.step();
    return sortValueAt(matches, query, name, place) ?? null;
  });
  const { heads } = part;
  return {
    keyAt: (place) => (heads ? sign * heads.firstOf(docs[place]) : valueAt(place) === null ? NaN : 0),
    breakTie: (a, b) => sign * compareValues(valueAt(a), valueAt(b)) || bySequence(a, b),
  };
}

const MAX_RECENT = 4096;

function recent(read: (place: number) => Value): (place: number) => Value {
  const values = new Map<number, Value>();
  return (place) => {
    if (values.size === MAX_RECENT) values.clear();
    if (!values.has(place)) values.set(place, read(place));
    return values.get(place) as Value;
  };
}

/** The first `count` of the places below `size`, in order. They are kept in a heap, with the last of them on top. */
export function rank(size: number, count: number, { keyAt, breakTie }: Ranking): Int32Array {
  const length = Math.min(size, count);
  const places = newInts(length);
  const keys = newDoubles(length);

  const follows = (key: number, place: number, at: number): boolean => {
    const other = keys[at];
    if (key < other || key > other) return key > other;
    return Number.isNaN(key) === Number.isNaN(other) ? breakTie(place, places[at]) > 0 : Number.isNaN(key);
  };
  const sink = (key: number, place: number, from: number, end: number): void => {
    let at = from;
    for (let child = 2 * at + 1; child < end; at = child, child = 2 * at + 1) {
      if (child + 1 < end && follows(keys[child + 1], places[child + 1], child)) child++;
      if (follows(key, place, child)) break;
      keys[at] = keys[child];
      places[at] = places[child];
    }
    keys[at] = key;
    places[at] = place;
  };

  for (let place = length - 1; place >= 0; place--) sink(keyAt(place), place, place, length);
  for (let place = length; place < size && length > 0; place++) {
    const key = keyAt(place);
    if (!follows(key, place, 0)) sink(key, place, 0, length);
  }
  for (let end = length - 1; end > 0; end--) {
    const last = places[0];
    sink(keys[end], places[end], 0, end);
    places[end] = last;
  }
  return places;
}
