import { Slice } from '../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import { HASH } from '../../types/hash/type';
import { contentOf } from '../../types/string/string';
import { STRING } from '../../types/string/type';

const FIELD_ARROW = '->';

/** Finds the byte string that goes with an element, if there is one. */
type Lookup = (db: Database, element: string) => string | undefined;

export interface SortQuery {
  /** False for a BY pattern that is the same for every element. */
  sorts: boolean;
  by: Lookup | undefined;
  gets: Lookup[];
  isAlpha: boolean;
  isDescending: boolean;
  offset: number;
  /** Negative for no limit. */
  count: number;
  /** The index of the STORE key, or 0. */
  storeAt: number;
}

/** `#` is the element itself. Otherwise the first `*` stands for it in a key, which `->field` may follow. */
function parsePattern(pattern: string): Lookup {
  if (pattern === '#') return (_db, element) => element;
  const star = pattern.indexOf('*');
  if (star < 0) return () => undefined;
  const arrow = pattern.indexOf(FIELD_ARROW, star);
  const hasField = arrow >= 0 && arrow + FIELD_ARROW.length < pattern.length;
  const field = hasField ? Slice.of(pattern.slice(arrow + FIELD_ARROW.length)) : undefined;
  const [prefix, suffix] = [pattern.slice(0, star), pattern.slice(star + 1, hasField ? arrow : undefined)];
  return (db, element) => {
    const key = Slice.of(prefix + element + suffix);
    if (field && db.hasDue) db.keyspace.expiry.checkMembers(db, key, [field], false);
    const entry = db.readAny(key);
    if (entry?.typeCode !== (field ? HASH : STRING).code) return undefined;
    return (field ? HASH.open(entry).get(field) : contentOf(entry))?.toString();
  };
}

/** Patterns reach keys that the request does not name, so each must pass `checkPattern`. */
export function readSortQuery(
  args: Args,
  mayStore: boolean,
  checkPattern: (option: string, pattern: string) => void,
): SortQuery {
  const query: SortQuery = {
    sorts: true,
    by: undefined,
    gets: [],
    isAlpha: false,
    isDescending: false,
    offset: 0,
    count: -1,
    storeAt: 0,
  };
  const allow = (option: string, pattern: string): Lookup => {
    checkPattern(option, pattern);
    return parsePattern(pattern);
  };
  for (let i = 2; i < args.count; i++) {
    const left = args.count - 1 - i;
    if (args.is(i, 'ASC') || args.is(i, 'DESC')) {
      query.isDescending = args.is(i, 'DESC');
    } else if (args.is(i, 'ALPHA')) {
      query.isAlpha = true;
    } else if (args.is(i, 'LIMIT') && left >= 2) {
      query.offset = args.integer(++i);
      query.count = args.integer(++i);
    } else if (args.is(i, 'STORE') && left >= 1 && mayStore) {
      query.storeAt = ++i;
    } else if (args.is(i, 'BY')) {
      const pattern = args.text(++i);
      if (pattern.includes('*')) query.by = allow('BY', pattern);
      else query.sorts = false;
    } else if (args.is(i, 'GET')) {
      query.gets.push(allow('GET', args.text(++i)));
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return query;
}

/** The index of the STORE key, or 0, in a request that may be malformed. */
export function findStoreKey(args: Args): number {
  let found = 0;
  for (let i = 2; i < args.count; i++) {
    if (args.is(i, 'LIMIT')) i += 2;
    else if (args.is(i, 'BY') || args.is(i, 'GET')) i++;
    else if (args.is(i, 'STORE') && i + 1 < args.count) found = ++i;
  }
  return found;
}
