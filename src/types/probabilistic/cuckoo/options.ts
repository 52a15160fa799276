// What CF.RESERVE and CF.INSERT ask of a new filter.

import { ReplyError, wrongArity } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { type Defaults, MAX_BUCKET_SIZE, MAX_CAPACITY, MAX_EXPANSION, MAX_ITERATIONS } from '../settings';
import { BAD_CAPACITY, findOption, initialsOf, UNKNOWN_ARGUMENT } from '../shared/reading';
import type { Wishes } from './shape';

const RESERVE_OUT_OF_RANGE = new ReplyError(
  `Capacity must be in the range [2 * BUCKETSIZE, ${MAX_CAPACITY}]`,
);
const INSERT_OUT_OF_RANGE = new ReplyError(
  `Capacity must be in the range [cf-bucket-size * 2, ${MAX_CAPACITY}]`,
);

export function defaultWishes(
  defaults: Defaults,
  capacity: number = defaults.get('cf-initial-size'),
): Wishes {
  return {
    capacity,
    bucketSize: defaults.get('cf-bucket-size'),
    maxIterations: defaults.get('cf-max-iterations'),
    expansion: defaults.get('cf-expansion-factor'),
  };
}

function readOption(args: Args, word: string, min: number, max: number): number | undefined {
  const index = findOption(args, word, 3);
  if (index === undefined) return undefined;
  const unreadable = new ReplyError(`Couldn't parse ${word}`);
  if (index === args.count - 1) throw unreadable;
  const value = args.integer(index + 1, unreadable);
  if (value < min || value > max)
    throw new ReplyError(`${word}: value must be in the range [${min}, ${max}]`);
  return value;
}

export function parseReserve(args: Args, defaults: Defaults): Wishes {
  if (args.count % 2 === 0) throw wrongArity('cf.reserve');
  const { capacity, ...usual } = defaultWishes(defaults, args.integer(2, BAD_CAPACITY));
  const maxIterations = readOption(args, 'MAXITERATIONS', 1, MAX_ITERATIONS) ?? usual.maxIterations;
  const bucketSize = readOption(args, 'BUCKETSIZE', 1, MAX_BUCKET_SIZE) ?? usual.bucketSize;
  const expansion = readOption(args, 'EXPANSION', 0, MAX_EXPANSION) ?? usual.expansion;
  if (capacity < 2 * bucketSize || capacity > MAX_CAPACITY) throw RESERVE_OUT_OF_RANGE;
  return { capacity, bucketSize, maxIterations, expansion };
}

export interface Insertion {
  readonly capacity: number | undefined;
  readonly mayCreate: boolean;
  readonly firstItem: number;
}

/** `name` is the command's. */
export function parseInsert(args: Args, name: string, minCapacity: number): Insertion {
  let capacity: number | undefined;
  let mayCreate = true;
  for (let i = 2; i < args.count; i++) {
    const [initial] = initialsOf(args.bytes(i));
    if (initial !== 'c' && initial !== 'i' && initial !== 'n') throw UNKNOWN_ARGUMENT;
    if (i === args.count - 1) break;
    if (initial === 'i') return { capacity, mayCreate, firstItem: i + 1 };
    if (initial === 'n') mayCreate = false;
    else capacity = args.integer(++i, BAD_CAPACITY);
    if (capacity !== undefined && (capacity < minCapacity || capacity > MAX_CAPACITY))
      throw INSERT_OUT_OF_RANGE;
  }
  throw wrongArity(name);
}
