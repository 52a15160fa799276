import { ReplyError, wrongArity } from '../../../base/errors';
import { addInt64, INT64_MAX, INT64_MIN, type Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import { areSound, type Dimensions } from '../shared/grid';
import { answerEach, findOption, replyWithFacts, required } from '../shared/reading';
import { addEach, CHANGED, create, withRoom } from '../shared/writing';
import { CELL_SIZES, maxCountFor, USUAL_CELL_BYTES } from './cells';
import { bytesFor, type CountMinSketch, MERGE_OVERFLOW, OVERFLOW, type Term, UNDERFLOW } from './sketch';
import { COUNT_MIN } from './type';

const refusal = (text: string): ReplyError => new ReplyError(`CMS: ${text}`);

const NO_KEY = refusal('key does not exist');
const KEY_EXISTS = refusal('key already exists');
const BAD_WIDTH = refusal('invalid width');
const BAD_DEPTH = refusal('invalid depth');
const BAD_ERROR = refusal('invalid overestimation value');
const BAD_PROBABILITY = refusal('invalid prob value');
const BAD_DIMENSIONS = refusal('invalid init arguments');
const UNKNOWN_ARGUMENT = refusal('unknown argument');
const BAD_CELL_SIZE = refusal('CELL_SIZE must be 1, 2, 4 or 8');
const NO_MEMORY = refusal('Insufficient memory to create the key');
const NOT_A_NUMBER = refusal('Cannot parse number');
const BAD_INCREMENT = refusal('invalid increment');
const BAD_KEY_COUNT = refusal('invalid numkeys');
const NO_SOURCES = refusal('Number of keys must be positive');
const WRONG_KEY_COUNT = refusal('wrong number of keys');
const WRONG_WEIGHT_COUNT = refusal('wrong number of keys/weights');
const BAD_WEIGHT = refusal('invalid weight value');
const OTHER_DIMENSIONS = refusal('width/depth is not equal');
const OTHER_CELL_SIZE = refusal('cell size is not equal');

const FIRST_SOURCE = 3;

function readCellBytes(args: Args): number {
  if (args.count === 4) return USUAL_CELL_BYTES;
  if (!args.is(4, 'CELL_SIZE')) throw UNKNOWN_ARGUMENT;
  const bytes = args.integer(5, BAD_CELL_SIZE);
  if (!CELL_SIZES.includes(bytes)) throw BAD_CELL_SIZE;
  return bytes;
}

function initialise(client: Client, args: Args, name: string, readDimensions: () => Dimensions): void {
  if (args.count !== 4 && args.count !== 6) throw wrongArity(name);
  if (client.db.writeAny(args.key(1))) throw KEY_EXISTS;
  const dimensions = readDimensions();
  if (dimensions.depth < 1 || dimensions.width * dimensions.depth >= INT64_MAX) throw BAD_DIMENSIONS;
  const shape = { ...dimensions, cellBytes: readCellBytes(args) };
  if (!areSound(shape)) throw NO_MEMORY;
  const bytes = bytesFor(shape);
  const build = (sketch: CountMinSketch): void => {
    sketch.setShape(shape);
    sketch.addSheet(bytes);
  };
  create(client, args.key(1), { type: COUNT_MIN, bytes, build }, NO_MEMORY);
  client.reply.ok();
}

export function cmsInitbydim(client: Client, args: Args): void {
  initialise(client, args, 'cms.initbydim', () => ({
    width: args.integerBetween(2, 1, INT64_MAX, BAD_WIDTH),
    depth: args.integerBetween(3, 1, INT64_MAX, BAD_DEPTH),
  }));
}

function readShare(args: Args, index: number, error: ReplyError): number {
  const share = args.double(index, error);
  if (share <= 0 || share >= 1) throw error;
  return share;
}

/** Each row halves the chance of a large error. Redis works this out in single precision. */
function depthFor(probability: number): number {
  const log = (value: number): number => Math.fround(Math.log10(Math.fround(value)));
  return Math.ceil(Math.fround(log(probability) / log(0.5)));
}

export function cmsInitbyprob(client: Client, args: Args): void {
  initialise(client, args, 'cms.initbyprob', () => ({
    width: Math.ceil(2 / readShare(args, 2, BAD_ERROR)),
    depth: depthFor(readShare(args, 3, BAD_PROBABILITY)),
  }));
}

export function cmsIncrby(client: Client, args: Args): void {
  const { db, reply } = client;
  if (args.count % 2 === 1) throw wrongArity('cms.incrby');
  const sketch = required(db.write(args.key(1), COUNT_MIN), NO_KEY);
  for (let i = 3; i < args.count; i += 2) {
    const amount = args.int64(i, NOT_A_NUMBER);
    if (typeof amount === 'bigint' && amount === INT64_MIN) throw BAD_INCREMENT;
  }
  addEach(client, args, {
    first: 2,
    step: 2,
    add(index) {
      const count = sketch.increment(args.bytes(index), args.int64(index + 1));
      if (sketch.saturates && count === maxCountFor(USUAL_CELL_BYTES)) reply.error(OVERFLOW.message);
      else reply.integer(count);
      return true;
    },
    refuse(error) {
      // Redis 8.6 fails the whole command for a negative increment, and its clients look for no error inside.
      if (error === UNDERFLOW && args.count === 4) throw error;
      reply.error(error.message);
      return true;
    },
  });
}

export function cmsQuery({ db, reply }: Client, args: Args): void {
  const sketch = required(db.read(args.key(1), COUNT_MIN), NO_KEY);
  answerEach(reply, args, (item) => reply.integer(sketch.count(item)));
}

/** A key that is named several times is one term, with the sum of its weights. */
function readTerms({ db }: Client, args: Args, target: CountMinSketch): Term[] {
  const count = args.integer(2, BAD_KEY_COUNT);
  if (count <= 0) throw NO_SOURCES;
  const end = FIRST_SOURCE + count;
  const weightsAt = findOption(args, 'WEIGHTS', FIRST_SOURCE);
  if (weightsAt === undefined && args.count !== end) throw WRONG_KEY_COUNT;
  if (weightsAt !== undefined && (weightsAt !== end || args.count !== end + 1 + count))
    throw WRONG_WEIGHT_COUNT;
  const byEntry = new Map<number, { sketch: CountMinSketch; weight: Int64 }>();
  for (let i = FIRST_SOURCE; i < end; i++) {
    const weight = weightsAt === undefined ? 1 : args.int64(i + count + 1, BAD_WEIGHT);
    const sketch = required(db.read(args.key(i), COUNT_MIN), NO_KEY);
    if (sketch.width !== target.width || sketch.depth !== target.depth) throw OTHER_DIMENSIONS;
    if (sketch.cellBytes !== target.cellBytes) throw OTHER_CELL_SIZE;
    const { handle } = sketch.entry;
    byEntry.set(handle, {
      sketch: handle === target.entry.handle ? target : sketch,
      weight: required(addInt64(byEntry.get(handle)?.weight ?? 0, weight), MERGE_OVERFLOW),
    });
  }
  return [...byEntry.values()];
}

export function cmsMerge(client: Client, args: Args): void {
  const target = required(client.db.write(args.key(1), COUNT_MIN), NO_KEY);
  const terms = readTerms(client, args, target);
  withRoom(client, bytesFor(target), NO_MEMORY, () => target.setToSum(terms));
  client.db.changed(args.key(1), CHANGED);
  client.reply.ok();
}

export function cmsInfo({ db, reply }: Client, args: Args): void {
  const { width, depth, total, cellBytes } = required(db.read(args.key(1), COUNT_MIN), NO_KEY);
  replyWithFacts(reply, {
    width,
    depth,
    count: total,
    ...(cellBytes !== USUAL_CELL_BYTES && { cell_size: cellBytes }),
  });
}
