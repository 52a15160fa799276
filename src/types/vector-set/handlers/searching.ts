import { ReplyError } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Ranking } from '../../../vectors/node-heap';
import { NO_NODE } from '../../../vectors/nodes';
import type { Searcher } from '../../../vectors/searcher';
import type { QuantizedSpace } from '../../../vectors/spaces/quantized-space';
import { Filter } from '../filter/filter';
import { project } from '../projection';
import { VECTOR_SET } from '../type';
import type { VectorSet } from '../vector-set';
import type { Workshop } from '../workshop';
import { checkProjectable, dimensionMismatch, hasOption, readEf, readVector } from './arguments';

const NO_SUCH_ELEMENT = new ReplyError('ERR element not found in set');
const INVALID_COUNT = new ReplyError('ERR invalid COUNT');
const INVALID_EPSILON = new ReplyError('ERR invalid EPSILON');
const INVALID_EFFORT = new ReplyError('ERR invalid FILTER-EF');
const UNKNOWN_OPTION = new ReplyError('ERR syntax error in VSIM command');

class Options {
  count = 10;
  ef = 100;
  /** How far below 1 a score may be. */
  epsilon = 2;
  filter: Filter | undefined = undefined;
  /** How many nodes a filtered search may go through, counting the one that it starts at. */
  effort = Infinity;
  isExact = false;
  withScores = false;
  withAttributes = false;

  constructor(args: Args, from: number) {
    for (let at = from; at < args.count; at++) {
      if (args.is(at, 'WITHSCORES')) this.withScores = true;
      else if (args.is(at, 'WITHATTRIBS')) this.withAttributes = true;
      else if (args.is(at, 'TRUTH')) this.isExact = true;
      else if (hasOption(args, at, 'COUNT'))
        this.count = args.integerBetween(++at, 1, INT64_MAX, INVALID_COUNT);
      else if (hasOption(args, at, 'EF')) this.ef = readEf(args, ++at);
      else if (hasOption(args, at, 'EPSILON')) this.epsilon = readEpsilon(args, ++at);
      else if (hasOption(args, at, 'FILTER')) this.filter = new Filter(args.bytes(++at));
      else if (hasOption(args, at, 'FILTER-EF'))
        this.effort = args.integerBetween(++at, 1, INT64_MAX, INVALID_EFFORT);
      else if (!args.is(at, 'NOTHREAD')) throw UNKNOWN_OPTION;
    }
  }
}

function readEpsilon(args: Args, at: number): number {
  const epsilon = args.double(at, INVALID_EPSILON);
  if (epsilon <= 0) throw INVALID_EPSILON;
  return Math.fround(epsilon);
}

function readQuery(
  args: Args,
  set: VectorSet,
  space: QuantizedSpace,
): { values: Float32Array; next: number } {
  if (args.is(2, 'ELE')) {
    const node = set.find(args.bytes(3));
    if (node === NO_NODE) throw NO_SUCH_ELEMENT;
    return { values: space.decode(...set.vectorOf(node)), next: 4 };
  }
  const { values, next } = readVector(args, 2);
  if (values.length === set.dimensions) return { values, next };
  if (set.inputDimensions === 0) throw dimensionMismatch(values, set);
  checkProjectable(values, set);
  return { values: project(set, values), next };
}

function search(
  set: VectorSet,
  searcher: Searcher,
  { count, ef, filter, effort, isExact }: Options,
): Ranking {
  const accepts = filter && ((node: number): boolean => filter.matches(set.attributesOf(node)));
  const beam = Math.max(count, ef);
  if (isExact) return searcher.scan(count, accepts);
  if (accepts && effort <= set.nodes.size) return searcher.explore(beam, accepts, effort - 1);
  return searcher.nearest(count, beam, accepts);
}

/** From 1 for the same direction to 0 for the opposite. */
export function scoreOf(distance: number): number {
  return distance === Infinity ? NaN : 1 - distance / 2;
}

function replyMatches(
  reply: ReplyWriter,
  set: VectorSet,
  { nodes, distances }: Ranking,
  options: Options,
): void {
  const { withScores, withAttributes, epsilon } = options;
  const tooFar = distances.findIndex((distance) => distance / 2 > epsilon && distance !== Infinity);
  const count = Math.min(options.count, tooFar < 0 ? nodes.length : tooFar);
  const details = Number(withScores) + Number(withAttributes);
  if (details > 0 && reply.protocol === 3) reply.map(count);
  else reply.array(count * (1 + details));
  for (let i = 0; i < count; i++) {
    reply.bulk(set.nameOf(nodes[i]));
    if (details === 2) reply.pair();
    if (withScores) reply.double(scoreOf(distances[i]));
    if (withAttributes) reply.bulkOrNil(set.attributesOf(nodes[i]));
  }
}

export const vsim: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  const set = db.read(args.key(1), VECTOR_SET);
  if (!set) return reply.array(0);
  const space = workshop.spaceFor(set);
  const { values, next } = readQuery(args, set, space);
  const options = new Options(args, next);
  space.aim(space.encode(values), 0);
  replyMatches(reply, set, search(set, workshop.searcherFor(set), options), options);
};
