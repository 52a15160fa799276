import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import { Graph } from '../../../vectors/graph';
import { NO_NODE } from '../../../vectors/nodes';
import { Quantization } from '../../../vectors/spaces/quantized-space';
import { project } from '../projection';
import { VECTOR_SET } from '../type';
import { DEFAULT_M, MAX_DIMENSIONS, MAX_M, type Shape, VectorSet } from '../vector-set';
import type { Workshop } from '../workshop';
import {
  checkProjectable,
  dimensionMismatch,
  hasOption,
  INVALID_VECTOR,
  readEf,
  readVector,
  wrongCount,
} from './arguments';

const DEFAULT_EF = 200;
const MIN_M = 4;
/** Snapshots spell a projection out, in four bytes for each of these. */
const MAX_WEIGHTS = 2 ** 24;

const INVALID_M = new ReplyError('ERR invalid M');
const INVALID_OPTION = new ReplyError('ERR invalid option after element');
const OTHER_QUANTIZATION = new ReplyError('ERR asked quantization mismatch with existing vector set');
const OTHER_M = new ReplyError('ERR asked M value mismatch with existing vector set');
const NOT_PROJECTED = new ReplyError('ERR cannot add projection to existing set without projection');
const HUGE_PROJECTION = new ReplyError(
  `ERR projection is too large: the two dimensions may multiply to at most ${MAX_WEIGHTS}`,
);

interface Addition extends Shape {
  readonly values: Float32Array;
  readonly name: Slice;
  attributes: Slice | undefined;
  quantization: Quantization;
  m: number;
  ef: number;
}

function readAddition(args: Args): Addition {
  const reduced = args.is(2, 'REDUCE') ? args.integerBetween(3, 1, MAX_DIMENSIONS, INVALID_VECTOR) : 0;
  const { values, next } = readVector(args, reduced > 0 ? 4 : 2);
  if (reduced > values.length) throw INVALID_VECTOR;
  if (next === args.count) throw wrongCount(args);
  const addition: Addition = {
    values,
    name: args.bytes(next),
    attributes: undefined,
    dimensions: reduced || values.length,
    inputDimensions: reduced && values.length,
    quantization: Quantization.Q8,
    m: DEFAULT_M,
    ef: DEFAULT_EF,
  };
  for (let at = next + 1; at < args.count; at++) {
    if (hasOption(args, at, 'EF')) addition.ef = readEf(args, ++at);
    else if (hasOption(args, at, 'M')) addition.m = args.integerBetween(++at, MIN_M, MAX_M, INVALID_M);
    else if (hasOption(args, at, 'SETATTR')) addition.attributes = args.bytes(++at);
    else if (args.is(at, 'NOQUANT')) addition.quantization = Quantization.None;
    else if (args.is(at, 'Q8')) addition.quantization = Quantization.Q8;
    else if (args.is(at, 'BIN')) addition.quantization = Quantization.Binary;
    // CAS has Redis search in another thread, to the same effect.
    else if (!args.is(at, 'CAS')) throw INVALID_OPTION;
  }
  return addition;
}

/** Every VADD must repeat the options that made the set. */
function checkFits({ values, dimensions, inputDimensions, quantization, m }: Addition, set: VectorSet): void {
  if (quantization !== set.quantization) throw OTHER_QUANTIZATION;
  if (m !== set.m) throw OTHER_M;
  if (set.inputDimensions > 0) {
    if (inputDimensions === 0 || dimensions !== set.dimensions) throw dimensionMismatch(values, set);
    return checkProjectable(values, set);
  }
  if (values.length !== set.dimensions) throw dimensionMismatch(values, set);
  if (inputDimensions > 0) throw NOT_PROJECTED;
}

/** Returns whether the element is new. */
function put(set: VectorSet, { values, name, attributes, ef }: Addition, workshop: Workshop): boolean {
  const vector = workshop.spaceFor(set).encode(set.inputDimensions > 0 ? project(set, values) : values);
  const graph = new Graph(workshop.searcherFor(set), set.m);
  const node = set.find(name);
  if (node === NO_NODE) {
    set.add(name, attributes, () => graph.add(vector, ef));
  } else {
    if (attributes) set.setAttributes(node, attributes);
    if (!set.nodes.hasVector(node, vector)) graph.move(node, vector, ef);
  }
  set.lastId++;
  return node === NO_NODE;
}

export const vadd: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  const addition = readAddition(args);
  const set = db.write(args.key(1), VECTOR_SET);
  if (set) {
    checkFits(addition, set);
    const isNew = put(set, addition, workshop);
    db.changed(set, Event.Unnamed);
    return reply.boolean(isNew);
  }
  if (addition.dimensions * addition.inputDimensions > MAX_WEIGHTS) throw HUGE_PROJECTION;
  db.replace(args.key(1), VECTOR_SET, Event.Unnamed, ({ entry }) => {
    const fresh = VectorSet.shape(entry, addition);
    put(fresh, addition, workshop);
    workshop.number(fresh);
  });
  reply.boolean(true);
};
