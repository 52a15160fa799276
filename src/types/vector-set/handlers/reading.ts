import { ReplyError } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import { NO_NODE } from '../../../vectors/nodes';
import { Quantization } from '../../../vectors/spaces/quantized-space';
import { VECTOR_SET } from '../type';
import type { Workshop } from '../workshop';
import { wrongCount } from './arguments';
import { scoreOf } from './searching';

const NO_SUCH_KEY = new ReplyError('ERR key does not exist');
const INVALID_OPTION = new ReplyError('ERR invalid option');

const QUANTIZATION_NAMES: Readonly<Record<Quantization, string>> = {
  [Quantization.None]: 'f32',
  [Quantization.Q8]: 'int8',
  [Quantization.Binary]: 'bin',
};

export const vcard: Handler = ({ db, reply }, args) =>
  reply.integer(db.read(args.key(1), VECTOR_SET)?.nodes.size ?? 0);

export const vdim: Handler = ({ db, reply }, args) => {
  const set = db.read(args.key(1), VECTOR_SET);
  if (!set) throw NO_SUCH_KEY;
  reply.integer(set.dimensions);
};

export const vinfo: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  const set = db.read(args.key(1), VECTOR_SET);
  if (!set) return reply.nilArray();
  const { nodes } = set;
  const numbers = Object.entries({
    'hnsw-m': set.m,
    'vector-dim': set.dimensions,
    'projection-input-dim': set.inputDimensions,
    size: nodes.size,
    'max-level': nodes.levelOf(nodes.entry),
    'attributes-count': set.attributeCount,
    'vset-uid': workshop.number(set),
    'hnsw-max-node-uid': set.lastId,
  });
  reply.map(1 + numbers.length);
  reply.simple('quant-type');
  reply.simple(QUANTIZATION_NAMES[set.quantization]);
  for (const [name, number] of numbers) {
    reply.simple(name);
    reply.integer(number);
  }
};

export const vismember: Handler = ({ db, reply }, args) => {
  const set = db.read(args.key(1), VECTOR_SET);
  reply.boolean(set !== undefined && set.find(args.bytes(2)) !== NO_NODE);
};

export const vgetattr: Handler = ({ db, reply }, args) => {
  const set = db.read(args.key(1), VECTOR_SET);
  const node = set?.find(args.bytes(2)) ?? NO_NODE;
  reply.bulkOrNil(node === NO_NODE ? undefined : set?.attributesOf(node));
};

export const vemb: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  if (!args.range(3).every((word) => word.is('RAW'))) throw INVALID_OPTION;
  const set = db.read(args.key(1), VECTOR_SET);
  const node = set?.find(args.bytes(2)) ?? NO_NODE;
  if (!set || node === NO_NODE) return reply.nil();
  const space = workshop.spaceFor(set);
  if (args.count === 3) {
    reply.array(set.dimensions);
    for (const value of space.decode(...set.vectorOf(node))) reply.double(value);
    return;
  }
  const { elements, norm, range } = space.toRaw(...set.vectorOf(node));
  const hasRange = set.quantization === Quantization.Q8;
  reply.array(hasRange ? 4 : 3);
  reply.simple(QUANTIZATION_NAMES[set.quantization]);
  reply.bulk(elements);
  reply.double(norm);
  if (hasRange) reply.double(range);
};

export const vlinks: Handler<Workshop> = ({ db, reply }, args, workshop) => {
  const withScores = args.is(3, 'WITHSCORES');
  if (args.count > (withScores ? 4 : 3)) throw wrongCount(args);
  const set = db.read(args.key(1), VECTOR_SET);
  const node = set?.find(args.bytes(2)) ?? NO_NODE;
  if (!set || node === NO_NODE) return reply.nil();
  const { nodes } = set;
  const searcher = workshop.searcherFor(set);
  if (withScores) searcher.aimAt(node);
  reply.array(nodes.levelOf(node) + 1);
  for (let layer = nodes.levelOf(node); layer >= 0; layer--) {
    const links = nodes.linksOf(node, layer);
    const distances = withScores ? searcher.distancesTo(links) : undefined;
    if (distances) reply.map(links.length);
    else reply.array(links.length);
    for (const [i, link] of links.entries()) {
      reply.bulk(set.nameOf(link));
      if (distances) reply.double(Math.fround(scoreOf(distances[i])));
    }
  }
};
