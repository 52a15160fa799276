import { Slice } from '../../base/bytes/slice';
import { ReplyError, WRONG_TYPE } from '../../base/errors';
import type { Client } from '../../engine/client';
import { type Command, command, Flag } from '../../engine/command';
import type { KeyRef, KeySpec } from '../../engine/commands/key-specs';
import { expireSources } from '../../engine/shared/members/lookup';
import type { Args } from '../../resp/args';
import { ListEvent } from '../../types/list/events';
import { List } from '../../types/list/list';
import { LIST } from '../../types/list/type';
import { SetValue } from '../../types/set/set';
import { SortedSet } from '../../types/zset/sorted-set';
import type { Context } from './host';
import { sortElements } from './order';
import { findStoreKey, readSortQuery, type SortQuery } from './query';

const OPTIONS = '[BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]';
const CATEGORIES = ['set', 'sortedset', 'list', 'dangerous'];
const PATTERN_KEYS: KeySpec = { use: 'RO access', begin: 'unknown', find: 'unknown' };
const STORE_KEY: KeySpec = { use: 'OW update', begin: 'unknown', find: 'unknown' };

type Source = List | SetValue | SortedSet;

function openSource({ db }: Client, key: Slice): Source | undefined {
  const entry = db.readAny(key);
  const value = entry && db.table.types.open(entry);
  if (!value || value instanceof List || value instanceof SetValue || value instanceof SortedSet)
    return value;
  throw WRONG_TYPE;
}

/** The elements from one position up to another, in the source's own order. */
function elementsOf(source: Source, from: number, to: number): string[] {
  const elements: string[] = [];
  const collect = (element: Slice): void => {
    elements.push(element.toString());
  };
  if (source instanceof List) source.forEach(collect, from, to - from);
  else if (source instanceof SortedSet) source.walk(from, to, false, collect);
  else source.forEach(collect);
  return source instanceof SetValue ? elements.slice(from, to) : elements;
}

function select(client: Client, source: Source, query: SortQuery): string[] {
  const { size } = source;
  const from = Math.min(size, Math.max(0, query.offset));
  const to = query.count < 0 ? size : Math.min(size, from + query.count);
  const sorted = (how: SortQuery): string[] =>
    sortElements(client.db, elementsOf(source, 0, size), how).slice(from, to);
  if (query.sorts) return sorted(query);
  if (source instanceof SetValue) {
    // A set's order differs between servers, and what is stored or seen by a script must not.
    const mustRepeat = query.storeAt > 0 || client.kind === 'script';
    return mustRepeat ? sorted({ ...query, by: undefined, isAlpha: true }) : elementsOf(source, from, to);
  }
  return query.isDescending
    ? elementsOf(source, size - to, size - from).reverse()
    : elementsOf(source, from, to);
}

function checkPattern(
  { engine, acl, cluster }: Context,
  client: Client,
  args: Args,
  option: string,
  pattern: string,
): void {
  const denied = (reason: string): ReplyError =>
    new ReplyError(`ERR ${option} option of SORT denied ${reason}.`);
  if (pattern !== '#' && !cluster.keepsTogether(args.key(1), Slice.of(pattern))) {
    throw denied('in Cluster mode when keys formed by the pattern may be in different slots');
  }
  if (!acl.permitsReadingAllKeys(client, engine.registry.resolve(args) as Command, args)) {
    throw denied('due to insufficient ACL permissions');
  }
}

function runSort(context: Context, client: Client, args: Args, mayStore: boolean): void {
  const { db, reply } = client;
  const query = readSortQuery(args, mayStore, (option, pattern) =>
    checkPattern(context, client, args, option, pattern),
  );
  if (query.storeAt > 0) expireSources(client, [args.key(1)]);
  const source = openSource(client, args.key(1));
  const elements = source ? select(client, source, query) : [];
  const { gets, storeAt } = query;
  const forEachResult = (visit: (result: string | undefined) => void): void => {
    for (const element of elements) {
      if (gets.length === 0) visit(element);
      for (const get of gets) visit(get(db, element));
    }
  };
  const count = elements.length * Math.max(1, gets.length);
  if (storeAt === 0) {
    reply.array(count);
    return forEachResult((result) => (result === undefined ? reply.nil() : reply.text(result)));
  }
  db.replace(args.key(storeAt), LIST, ListEvent.Sortstore, (list) =>
    forEachResult((result = '') => list.append(Slice.of(result))),
  );
  reply.integer(count);
}

export const sort = command({
  syntax: `SORT key ${OPTIONS} [STORE destination]`,
  summary: 'Sorts the elements of a list, set or sorted set, and returns or stores them.',
  flags: Flag.Write | Flag.DenyOom,
  categories: CATEGORIES,
  keys: 'RO access',
  moreKeys: [PATTERN_KEYS, STORE_KEY],
  findKeys(args) {
    const source: KeyRef = { index: 1, use: 'RO access' };
    const index = findStoreKey(args);
    return index > 0 ? [source, { index, use: STORE_KEY.use }] : [source];
  },
  run: (client, args, context: Context) => runSort(context, client, args, true),
});

export const sortRo = command({
  syntax: `SORT_RO key ${OPTIONS}`,
  summary: 'Sorts the elements of a list, set or sorted set, and returns them.',
  flags: Flag.ReadOnly,
  categories: CATEGORIES,
  moreKeys: [PATTERN_KEYS],
  run: (client, args, context: Context) => runSort(context, client, args, false),
});
