import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Defaults } from '../settings';
import { chunkAfter, HEADER_ITERATOR, placeAfter } from '../shared/chunks';
import {
  answerEach,
  ITEM_EXISTS,
  NO_MEMORY_FOR_FILTER,
  NOT_FOUND,
  openIfOfType,
  replyWithFacts,
  required,
} from '../shared/reading';
import { addEach, CHANGED, create, withRoom } from '../shared/writing';
import type { CuckooFilter } from './filter';
import { tokenOf } from './layer';
import { defaultWishes, parseInsert, parseReserve } from './options';
import {
  decodeHeader,
  encodeHeader,
  HEADER_CHUNK_BYTES,
  isSound,
  layerBytes,
  planFilter,
  type Shape,
  totalBytes,
  type Wishes,
} from './shape';
import { CUCKOO } from './type';

const CANNOT_CREATE = new ReplyError('ERR Could not create filter');
const TOO_MANY_LAYERS = new ReplyError('Maximum expansions reached');
const FULL = new ReplyError('Filter is full');
const CANNOT_GROW = new ReplyError('ERR Insufficient memory');
const NOTHING_TO_DELETE_FROM = new ReplyError('Not found');
const NOTHING_TO_COMPACT = new ReplyError('Cuckoo filter was not found');
const BAD_POSITION = new ReplyError('Invalid position');
const BAD_HEADER = new ReplyError('Invalid header');
const UNSOUND_HEADER = new ReplyError("Couldn't create filter!");
const BAD_CHUNK = new ReplyError("Couldn't load chunk!");

/** Redis looks at `cf-max-expansions` only before a command's first item. Here one command may go this far past it. */
const MAX_EXCESS_LAYERS = 256;
const NO_ROOM = -1;

/** What Redis counts in CF.INFO's size besides the buckets. */
const FILTER_OVERHEAD_BYTES = 40;
const LAYER_OVERHEAD_BYTES = 16;

function build(client: Client, key: Slice, shape: Shape, refusal: ReplyError): CuckooFilter {
  return create(
    client,
    key,
    { type: CUCKOO, bytes: totalBytes(shape), build: (it) => it.setShape(shape) },
    refusal,
  );
}

/** The log and replicas get the filter's header, so that their settings have no say in its shape. */
function reserve(client: Client, key: Slice, wishes: Wishes): CuckooFilter {
  const shape = planFilter(wishes);
  if (!isSound(shape)) throw CANNOT_CREATE;
  const filter = build(client, key, shape, NO_MEMORY_FOR_FILTER);
  if (client.effects.active)
    client.effects.emit(client.db, 'CF.LOADCHUNK', key, HEADER_ITERATOR, encodeHeader(shape));
  return filter;
}

/** What a log or a primary has taken is not judged again by this server's settings. */
function maxLayersFor({ isReplaying }: Client, defaults: Defaults): number {
  return isReplaying ? Infinity : defaults.get('cf-max-expansions');
}

function openForAdding(
  client: Client,
  key: Slice,
  defaults: Defaults,
  mayCreate = true,
  capacity?: number,
): CuckooFilter {
  const filter = client.db.write(key, CUCKOO);
  if (!filter && !mayCreate) throw NOT_FOUND;
  if ((filter?.sheetCount ?? 1) >= maxLayersFor(client, defaults)) throw TOO_MANY_LAYERS;
  return filter ?? reserve(client, key, defaultWishes(defaults, capacity));
}

function grow(client: Client, filter: CuckooFilter, defaults: Defaults): void {
  const { shape } = filter;
  if (shape.expansion === 0 || shape.layers >= maxLayersFor(client, defaults) + MAX_EXCESS_LAYERS) throw FULL;
  if (!isSound({ ...shape, layers: shape.layers + 1 })) throw CANNOT_GROW;
  const bytes = layerBytes(shape, shape.layers);
  withRoom(client, bytes, CANNOT_GROW, () => filter.addSheet(bytes));
}

/** Returns false only if the item must be new, and may not be. */
function add(
  client: Client,
  filter: CuckooFilter,
  item: Slice,
  mustBeNew: boolean,
  defaults: Defaults,
): boolean {
  const token = tokenOf(item);
  if (mustBeNew && filter.has(token)) return false;
  while (!filter.add(token)) grow(client, filter, defaults);
  return true;
}

function addOne(client: Client, args: Args, defaults: Defaults, mustBeNew: boolean): void {
  const isAdded = add(
    client,
    openForAdding(client, args.key(1), defaults),
    args.bytes(2),
    mustBeNew,
    defaults,
  );
  if (isAdded) client.db.changed(args.key(1), CHANGED);
  client.reply.boolean(isAdded);
}

function insert(client: Client, args: Args, defaults: Defaults, mustBeNew: boolean): void {
  const { reply } = client;
  const minCapacity = client.isReplaying ? 1 : 2 * defaults.get('cf-bucket-size');
  const { capacity, mayCreate, firstItem } = parseInsert(
    args,
    mustBeNew ? 'cf.insertnx' : 'cf.insert',
    minCapacity,
  );
  const filter = openForAdding(client, args.key(1), defaults, mayCreate, capacity);
  // CF.INSERTNX has three answers, which booleans could not give.
  const repliesWithBooleans = reply.protocol === 3 && !mustBeNew;
  const answer = (result: number): void =>
    repliesWithBooleans ? reply.boolean(result > 0) : reply.integer(result);
  addEach(client, args, {
    first: firstItem,
    step: 1,
    add(index) {
      const isAdded = add(client, filter, args.bytes(index), mustBeNew, defaults);
      answer(isAdded ? 1 : 0);
      return isAdded;
    },
    refuse() {
      answer(NO_ROOM);
      return true;
    },
  });
}

export function cfReserve(client: Client, args: Args, defaults: Defaults): void {
  const wishes = parseReserve(args, defaults);
  if (client.db.write(args.key(1), CUCKOO)) throw ITEM_EXISTS;
  reserve(client, args.key(1), wishes);
  client.effects.suppress();
  client.reply.ok();
}

export const cfAdd = (client: Client, args: Args, defaults: Defaults): void =>
  addOne(client, args, defaults, false);
export const cfAddnx = (client: Client, args: Args, defaults: Defaults): void =>
  addOne(client, args, defaults, true);
export const cfInsert = (client: Client, args: Args, defaults: Defaults): void =>
  insert(client, args, defaults, false);
export const cfInsertnx = (client: Client, args: Args, defaults: Defaults): void =>
  insert(client, args, defaults, true);

function openForWrite({ db }: Client, key: Slice, error: ReplyError): CuckooFilter {
  return required(openIfOfType(db.writeAny(key), CUCKOO), error);
}

export function cfDel(client: Client, args: Args): void {
  const wasThere = openForWrite(client, args.key(1), NOTHING_TO_DELETE_FROM).delete(tokenOf(args.bytes(2)));
  if (wasThere) client.db.changed(args.key(1), CHANGED);
  client.reply.boolean(wasThere);
}

export function cfCompact(client: Client, args: Args): void {
  openForWrite(client, args.key(1), NOTHING_TO_COMPACT).compact(true);
  client.db.changed(args.key(1), CHANGED);
  client.reply.ok();
}

export function cfExists({ db, reply }: Client, args: Args): void {
  reply.boolean(openIfOfType(db.readAny(args.key(1)), CUCKOO)?.has(tokenOf(args.bytes(2))) ?? false);
}

export function cfMexists({ db, reply }: Client, args: Args): void {
  const filter = openIfOfType(db.readAny(args.key(1)), CUCKOO);
  answerEach(reply, args, (item) => reply.boolean(filter?.has(tokenOf(item)) ?? false));
}

export function cfCount({ db, reply }: Client, args: Args): void {
  reply.integer(openIfOfType(db.readAny(args.key(1)), CUCKOO)?.count(tokenOf(args.bytes(2))) ?? 0);
}

export function cfInfo({ db, reply }: Client, args: Args): void {
  const { shape } = required(db.read(args.key(1), CUCKOO), NOT_FOUND);
  replyWithFacts(reply, {
    Size: FILTER_OVERHEAD_BYTES + shape.layers * LAYER_OVERHEAD_BYTES + totalBytes(shape),
    'Number of buckets': shape.buckets,
    'Number of filters': shape.layers,
    'Number of items inserted': shape.items,
    'Number of items deleted': shape.deletes,
    'Bucket size': shape.bucketSize,
    'Expansion rate': shape.expansion,
    'Max iterations': shape.maxIterations,
  });
}

export function cfDebug({ db, reply }: Client, args: Args): void {
  const { shape } = required(db.read(args.key(1), CUCKOO), NOT_FOUND);
  const { bucketSize, buckets, items, deletes, layers, maxIterations, expansion } = shape;
  reply.text(
    `bktsize:${bucketSize} buckets:${buckets} items:${items} deletes:${deletes} filters:${layers} max_iterations:${maxIterations} expansion:${expansion}`,
  );
}

export function cfScandump({ db, reply }: Client, args: Args): void {
  const iterator = args.nonNegative(2, BAD_POSITION);
  const filter = required(db.read(args.key(1), CUCKOO), NOT_FOUND);
  const { shape } = filter;
  // As in Redis, an empty filter has no chunks, not even a header.
  const chunk =
    shape.items === 0 ? undefined : iterator === 0 ? encodeHeader(shape) : chunkAfter(filter, iterator);
  reply.array(2);
  reply.integer(!chunk ? 0 : iterator === 0 ? HEADER_ITERATOR : iterator + chunk.length);
  reply.bulkOrNil(chunk);
}

function loadHeader(client: Client, key: Slice, chunk: Slice): void {
  if (client.db.write(key, CUCKOO)) throw ITEM_EXISTS;
  if (chunk.length !== HEADER_CHUNK_BYTES) throw BAD_HEADER;
  const shape = decodeHeader(chunk);
  if (!isSound(shape)) throw UNSOUND_HEADER;
  build(client, key, shape, UNSOUND_HEADER);
}

function loadBuckets({ db }: Client, key: Slice, iterator: number, chunk: Slice): void {
  const filter = required(db.write(key, CUCKOO), NOT_FOUND);
  const { sheet, offset } = required(placeAfter(filter, iterator - chunk.length), BAD_CHUNK);
  if (chunk.length === 0 || offset + chunk.length > sheet.length) throw BAD_CHUNK;
  sheet.write(offset, chunk);
  db.changed(key, CHANGED);
}

export function cfLoadchunk(client: Client, args: Args): void {
  const iterator = args.integer(2, BAD_POSITION);
  if (iterator === 0) throw BAD_POSITION;
  if (iterator === HEADER_ITERATOR) loadHeader(client, args.key(1), args.bytes(3));
  else loadBuckets(client, args.key(1), iterator, args.bytes(3));
  client.reply.ok();
}
