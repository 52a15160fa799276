import { Slice } from '../../../base/bytes/slice';
import { OUT_OF_MEMORY, ReplyError, wrongArity } from '../../../base/errors';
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
  replyWithFact,
  replyWithFacts,
  required,
} from '../shared/reading';
import { addEach, CHANGED, create, withRoom } from '../shared/writing';
import { type BloomFilter, Outcome } from './filter';
import { decodeHeader, encodeHeader } from './header';
import { defaultWishes, parseInsert, parseReserve } from './options';
import { isSoundLayer, Option, planFilter, type Shape, totalOf, type Wishes } from './shape';
import { BLOOM } from './type';

const CANNOT_CREATE = new ReplyError('ERR could not create filter');
const FULL = new ReplyError('ERR non scaling filter is full');
const CANNOT_GROW = new ReplyError('ERR problem inserting into filter');
const UNKNOWN_FACT = new ReplyError('Invalid information value');
const BAD_SCAN_ITERATOR = new ReplyError('Second argument must be numeric');
const BAD_LOAD_ITERATOR = new ReplyError('ERR Second argument must be numeric');
const BAD_DATA = new ReplyError('ERR received bad data');
const NO_SUCH_LAYER = new ReplyError('ERR invalid offset - no link found');
const CHUNK_TOO_LONG = new ReplyError('ERR invalid chunk - Too big for current filter');

/** What Redis counts in BF.INFO's size besides the bits. */
const FILTER_OVERHEAD_BYTES = 32;
const LAYER_OVERHEAD_BYTES = 64;

const FACT_NAMES = {
  CAPACITY: 'Capacity',
  SIZE: 'Size',
  FILTERS: 'Number of filters',
  ITEMS: 'Number of items inserted',
  EXPANSION: 'Expansion rate',
} as const;

function build(client: Client, key: Slice, shape: Shape): BloomFilter {
  const bytes = totalOf(shape.layers, 'bytes');
  return create(client, key, { type: BLOOM, bytes, build: (it) => it.setShape(shape) }, NO_MEMORY_FOR_FILTER);
}

/** The log and replicas get the filter's header, so that their settings have no say in its shape. */
function reserve(client: Client, key: Slice, wishes: Wishes): BloomFilter {
  const shape = planFilter(wishes);
  const [layer] = shape.layers;
  if (!isSoundLayer(layer)) throw layer.errorRate > 0 ? NO_MEMORY_FOR_FILTER : CANNOT_CREATE;
  const filter = build(client, key, shape);
  if (client.effects.active)
    client.effects.emit(client.db, 'BF.LOADCHUNK', key, HEADER_ITERATOR, encodeHeader(shape));
  return filter;
}

function openOrReserve(client: Client, key: Slice, defaults: Defaults): BloomFilter {
  return client.db.write(key, BLOOM) ?? reserve(client, key, defaultWishes(defaults));
}

/** Returns whether the item was new. */
function add(client: Client, filter: BloomFilter, item: Slice): boolean {
  const outcome = filter.add(item);
  if (outcome !== Outcome.Full) return outcome === Outcome.Added;
  if (!filter.scales) throw FULL;
  const layer = required(filter.nextLayer, CANNOT_GROW);
  withRoom(client, layer.bytes, CANNOT_GROW, () => filter.addLayer(layer));
  return filter.add(item) === Outcome.Added;
}

function addAll(client: Client, args: Args, filter: BloomFilter, first: number): void {
  const { reply } = client;
  addEach(client, args, {
    first,
    step: 1,
    add(index) {
      const isNew = add(client, filter, args.bytes(index));
      reply.boolean(isNew);
      return isNew;
    },
    refuse(error) {
      reply.error((error === OUT_OF_MEMORY ? CANNOT_GROW : error).message);
      return error !== FULL;
    },
  });
}

export function bfReserve(client: Client, args: Args, defaults: Defaults): void {
  const wishes = parseReserve(args, defaults);
  if (client.db.write(args.key(1), BLOOM)) throw ITEM_EXISTS;
  reserve(client, args.key(1), wishes);
  client.effects.suppress();
  client.reply.ok();
}

export function bfAdd(client: Client, args: Args, defaults: Defaults): void {
  const isNew = add(client, openOrReserve(client, args.key(1), defaults), args.bytes(2));
  if (isNew) client.db.changed(args.key(1), CHANGED);
  client.reply.boolean(isNew);
}

export function bfMadd(client: Client, args: Args, defaults: Defaults): void {
  addAll(client, args, openOrReserve(client, args.key(1), defaults), 2);
}

export function bfInsert(client: Client, args: Args, defaults: Defaults): void {
  const { wishes, firstItem } = parseInsert(args, defaults);
  const filter =
    client.db.write(args.key(1), BLOOM) ?? reserve(client, args.key(1), required(wishes, NOT_FOUND));
  addAll(client, args, filter, firstItem);
}

export function bfExists({ db, reply }: Client, args: Args): void {
  reply.boolean(openIfOfType(db.readAny(args.key(1)), BLOOM)?.has(args.bytes(2)) ?? false);
}

export function bfMexists({ db, reply }: Client, args: Args): void {
  const filter = openIfOfType(db.readAny(args.key(1)), BLOOM);
  answerEach(reply, args, (item) => reply.boolean(filter?.has(item) ?? false));
}

export function bfCard({ db, reply }: Client, args: Args): void {
  reply.integer(totalOf(db.read(args.key(1), BLOOM)?.shape.layers ?? [], 'items'));
}

export function bfInfo({ db, reply }: Client, args: Args): void {
  if (args.count > 3) throw wrongArity('bf.info');
  const filter = required(db.read(args.key(1), BLOOM), NOT_FOUND);
  const { layers, expansion } = filter.shape;
  const facts = {
    [FACT_NAMES.CAPACITY]: totalOf(layers, 'capacity'),
    [FACT_NAMES.SIZE]: FILTER_OVERHEAD_BYTES + layers.length * LAYER_OVERHEAD_BYTES + filter.sheetBytes,
    [FACT_NAMES.FILTERS]: layers.length,
    [FACT_NAMES.ITEMS]: totalOf(layers, 'items'),
    [FACT_NAMES.EXPANSION]: filter.scales ? expansion : null,
  };
  if (args.count === 2) return replyWithFacts(reply, facts);
  const [, name] = required(
    Object.entries(FACT_NAMES).find(([word]) => args.is(2, word)),
    UNKNOWN_FACT,
  );
  if (reply.protocol === 3) return replyWithFacts(reply, { [name]: facts[name] });
  reply.array(1);
  replyWithFact(reply, facts[name]);
}

/** As C's `%g` shows a number between 0 and 1. */
function formatRate(rate: number): string {
  const rounded = Number(rate.toPrecision(6));
  return rounded >= 1e-4 ? String(rounded) : rounded.toExponential().replace(/-(\d)$/, '-0$1');
}

export function bfDebug({ db, reply }: Client, args: Args): void {
  const { options, layers } = required(db.read(args.key(1), BLOOM), NOT_FOUND).shape;
  const width = options & Option.WideHashes ? 64 : 32;
  const lines = layers.map(
    ({ bytes, hashes, capacity, items, errorRate }) =>
      `bytes:${bytes} bits:${bytes * 8} hashes:${hashes} hashwidth:${width} capacity:${capacity} size:${items} ratio:${formatRate(errorRate)}`,
  );
  reply.texts([`size:${totalOf(layers, 'items')}`, ...lines]);
}

export function bfScandump({ db, reply }: Client, args: Args): void {
  const filter = required(db.read(args.key(1), BLOOM), NOT_FOUND);
  const iterator = args.integer(2, BAD_SCAN_ITERATOR);
  const chunk = iterator === 0 ? encodeHeader(filter.shape) : chunkAfter(filter, iterator);
  reply.array(2);
  reply.integer(iterator === 0 ? HEADER_ITERATOR : chunk ? iterator + chunk.length : 0);
  reply.bulk(chunk ?? Slice.empty());
}

function loadBits(filter: BloomFilter, iterator: number, chunk: Slice): void {
  if (iterator <= 0 || iterator < chunk.length) throw BAD_DATA;
  const { sheet, offset } = required(placeAfter(filter, iterator - chunk.length), NO_SUCH_LAYER);
  if (offset + chunk.length > sheet.length) throw CHUNK_TOO_LONG;
  sheet.write(offset, chunk);
}

export function bfLoadchunk(client: Client, args: Args): void {
  const [key, iterator, chunk] = [args.key(1), args.integer(2, BAD_LOAD_ITERATOR), args.bytes(3)];
  const filter = client.db.write(key, BLOOM);
  if (!filter && iterator === HEADER_ITERATOR) {
    build(client, key, required(decodeHeader(chunk), BAD_DATA));
  } else {
    loadBits(required(filter, NOT_FOUND), iterator, chunk);
    client.db.changed(key, CHANGED);
  }
  client.reply.ok();
}
