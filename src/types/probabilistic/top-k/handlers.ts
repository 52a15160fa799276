import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import { answerEach, replyWithFacts, required } from '../shared/reading';
import { addEach, create } from '../shared/writing';
import { PLACE_BYTES } from './leaders';
import { bucketBytesFor, isSound, type Shape, type TopK } from './top-k';
import { TOP_K } from './type';

const NO_KEY = new ReplyError('TopK: key does not exist');
const KEY_EXISTS = new ReplyError('TopK: key already exists');
const BAD_K = new ReplyError('TopK: invalid k');
const BAD_WIDTH = new ReplyError('TopK: invalid width');
const BAD_DEPTH = new ReplyError('TopK: invalid depth');
const BAD_DECAY = new ReplyError("TopK: invalid decay value. must be '<= 1' & '> 0'");
const NO_MEMORY = new ReplyError('ERR Insufficient memory to create topk data structure');
const BAD_INCREMENT = new ReplyError(
  `TopK: increment must be an integer greater or equal to 0${' '.repeat(28)}and smaller or equal to 100,000`,
);
const BAD_LIST_OPTION = new ReplyError('WITHCOUNT keyword expected');

const MAX_SIZE = 0xffffffff;
const MAX_INCREMENT = 100_000;
const DEFAULT_OPTIONS = { width: 8, depth: 7, decay: 0.9 };

function readShape(args: Args): Shape {
  const k = args.integerBetween(2, 1, MAX_SIZE, BAD_K);
  if (args.count === 3) return { k, ...DEFAULT_OPTIONS };
  const width = args.integerBetween(3, 1, MAX_SIZE, BAD_WIDTH);
  const depth = args.integerBetween(4, 1, MAX_SIZE, BAD_DEPTH);
  const decay = args.double(5, BAD_DECAY);
  if (decay <= 0 || decay > 1) throw BAD_DECAY;
  return { k, width, depth, decay };
}

export function topkReserve(client: Client, args: Args): void {
  if (args.count !== 3 && args.count !== 6) throw wrongArity('topk.reserve');
  if (client.db.writeAny(args.key(1))) throw KEY_EXISTS;
  const shape = readShape(args);
  if (!isSound(shape)) throw NO_MEMORY;
  const build = (topK: TopK): void => {
    topK.setShape(shape);
    topK.addSheet(bucketBytesFor(shape));
  };
  create(
    client,
    args.key(1),
    { type: TOP_K, bytes: bucketBytesFor(shape) + shape.k * PLACE_BYTES, build },
    NO_MEMORY,
  );
  client.reply.ok();
}

/** With a step of 2, each item has its increment after it. A bad one ends the command there. */
function addAll(client: Client, args: Args, step: 1 | 2): void {
  const { db, reply } = client;
  const topK = required(db.write(args.key(1), TOP_K), NO_KEY);
  addEach(client, args, {
    first: 2,
    step,
    add(index) {
      const increment = step === 1 ? 1 : args.integerBetween(index + 1, 0, MAX_INCREMENT, BAD_INCREMENT);
      reply.bulkOrNil(topK.add(args.bytes(index), increment));
      return true;
    },
    refuse(error) {
      reply.error(error.message);
      return error !== BAD_INCREMENT;
    },
  });
}

export function topkAdd(client: Client, args: Args): void {
  addAll(client, args, 1);
}

export function topkIncrby(client: Client, args: Args): void {
  if (args.count % 2 === 1) throw wrongArity('topk.incrby');
  addAll(client, args, 2);
}

export function topkQuery({ db, reply }: Client, args: Args): void {
  const topK = required(db.read(args.key(1), TOP_K), NO_KEY);
  answerEach(reply, args, (item) => reply.boolean(topK.isListed(item)));
}

export function topkCount({ db, reply }: Client, args: Args): void {
  const topK = required(db.read(args.key(1), TOP_K), NO_KEY);
  answerEach(reply, args, (item) => reply.integer(topK.count(item)));
}

export function topkList({ db, reply }: Client, args: Args): void {
  if (args.count > 3) throw wrongArity('topk.list');
  const withCounts = args.count === 3;
  // Redis takes any start of the word.
  if (withCounts && !args.is(2, 'WITHCOUNT'.slice(0, args.bytes(2).length))) throw BAD_LIST_OPTION;
  const { leaders } = required(db.read(args.key(1), TOP_K), NO_KEY);
  const places: number[] = [];
  for (let place = 0; place < leaders.size; place++) if (leaders.countAt(place) > 0) places.push(place);
  places.sort((a, b) => leaders.countAt(b) - leaders.countAt(a));
  reply.array(withCounts ? places.length * 2 : places.length);
  for (const place of places) {
    reply.bulkOrNil(leaders.itemAt(place));
    if (withCounts) reply.integer(leaders.countAt(place));
  }
}

export function topkInfo({ db, reply }: Client, args: Args): void {
  const { k, width, depth, decay } = required(db.read(args.key(1), TOP_K), NO_KEY);
  replyWithFacts(reply, { k, width, depth }, 1);
  reply.simple('decay');
  reply.double(decay);
}
