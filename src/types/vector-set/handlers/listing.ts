import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import { sampleSize } from '../../../engine/shared/sampling';
import { type Population, sample } from '../../../store/entries/sampling';
import { VECTOR_SET } from '../type';
import { wrongCount } from './arguments';

const COUNT_NOT_AN_INTEGER = new ReplyError('ERR COUNT value is not an integer');
const INVALID_COUNT = new ReplyError('ERR invalid COUNT value');
const INVALID_START = new ReplyError('ERR invalid start range format');
const INVALID_END = new ReplyError('ERR invalid end range format');
const MISPLACED_BOUND = new ReplyError("ERR '-' can only be used as first argument, '+' only as second");

export const vrandmember: Handler = ({ db, reply }, args) => {
  if (args.count > 3) throw wrongCount(args);
  const count = args.count === 3 ? args.integer(2, COUNT_NOT_AN_INTEGER) : undefined;
  if (count === 0) return reply.array(0);
  const set = db.read(args.key(1), VECTOR_SET);
  if (!set) return count === undefined ? reply.nil() : reply.array(0);
  const { size } = set.nodes;
  const { random } = set.entry.storage;
  const population: Population = {
    size,
    draw: () => random.below(size),
    forEach(visit) {
      for (let node = 0; node < size; node++) visit(node);
    },
  };
  if (count !== undefined) reply.array(sampleSize(count, size));
  sample(population, count ?? -1, random, (node) => reply.bulk(set.nameOf(node)));
};

/** Returns a test of whether a name is on the range's side of the bound: after it for a `side` of 1, before for -1. */
function readBound(word: Slice, side: 1 | -1, error: ReplyError): (name: Slice) => boolean {
  if (word.is('-') || word.is('+')) return () => true;
  const bracket = word.length > 1 ? word.part(0, 1).toString() : '';
  if (bracket !== '[' && bracket !== '(') throw error;
  const bound = word.part(1);
  const least = bracket === '[' ? 0 : 1;
  return (name) => side * name.compare(bound) >= least;
}

export const vrange: Handler = ({ db, reply }, args) => {
  if (args.count > 5) throw wrongCount(args);
  const count = args.count === 5 ? args.integer(4, INVALID_COUNT) : -1;
  const isFromStart = readBound(args.bytes(2), 1, INVALID_START);
  const isUpToEnd = readBound(args.bytes(3), -1, INVALID_END);
  if (args.is(2, '+') || args.is(3, '-')) throw MISPLACED_BOUND;
  const set = db.read(args.key(1), VECTOR_SET);
  const opened = reply.open();
  let listed = 0;
  for (const name of set?.order.from(isFromStart) ?? []) {
    if (listed === count || !isUpToEnd(name)) break;
    reply.bulk(name);
    listed++;
  }
  reply.close(opened, 'array', listed);
};
