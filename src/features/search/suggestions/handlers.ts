import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import { Fault, Words } from '../words';
import { type Completion, complete } from './completion';
import { countCharacters, fold } from './folding';
import { isStorable } from './suggestions';
import { SUGGESTIONS } from './type';

const MAX_ADD_WORDS = 7;
const MAX_GET_WORDS = 10;
const MAX_PREFIX_BYTES = 199;
const MAX_PREFIX_CHARACTERS = 100;
const DEFAULT_COUNT = 5;
/** TRIM leaves out what scores less than the best by this factor. */
const TRIM_FACTOR = 10;
/** OPTIMIZE has no effect, as in Redis. */
const GET_FLAGS = ['FUZZY', 'TRIM', 'WITHSCORES', 'WITHPAYLOADS', 'OPTIMIZE'] as const;

const INVALID_SCORE = new ReplyError('ERR invalid score');

export function sugadd({ db, reply }: Client, args: Args): void {
  if (args.count > MAX_ADD_WORDS) throw wrongArity('FT.SUGADD');
  let adds = false;
  let payloadAt = 0;
  for (let at = 4; at < args.count; at++) {
    if (args.is(at, 'INCR')) adds = true;
    else if (args.is(at, 'PAYLOAD')) payloadAt = ++at;
    else throw new ReplyError(`Unknown argument \`${args.text(at)}\``);
  }
  if (payloadAt === args.count) throw new ReplyError(`Invalid payload: ${Fault.Missing}`);
  const existing = db.write(args.key(1), SUGGESTIONS);
  const score = args.double(3, INVALID_SCORE);
  if (!isStorable(args.bytes(2))) return reply.integer(existing?.count ?? 0);
  const suggestions = existing ?? db.create(args.key(1), SUGGESTIONS);
  suggestions.put(args.bytes(2), score, payloadAt ? args.bytes(payloadAt) : undefined, adds);
  reply.integer(suggestions.count);
  db.changed(suggestions, Event.Unnamed);
}

export function sugdel({ db, reply }: Client, args: Args): void {
  const suggestions = db.write(args.key(1), SUGGESTIONS);
  if (!suggestions?.remove(args.bytes(2))) return reply.integer(0);
  reply.integer(1);
  db.changed(suggestions, Event.Unnamed);
}

export function suglen({ db, reply }: Client, args: Args): void {
  reply.integer(db.read(args.key(1), SUGGESTIONS)?.count ?? 0);
}

export function sugget({ db, reply }: Client, args: Args): void {
  if (args.count > MAX_GET_WORDS) throw wrongArity('FT.SUGGET');
  if (args.bytes(2).length > MAX_PREFIX_BYTES) throw new ReplyError('Invalid query length');
  const { flags, count } = readGetOptions(new Words(args, 3));
  const suggestions = db.read(args.key(1), SUGGESTIONS);
  if (!suggestions) return reply.array(0);
  if (countCharacters(fold(args.text(2))) > MAX_PREFIX_CHARACTERS) throw new ReplyError('Invalid query');
  const best = complete(suggestions, args.text(2), count, flags.has('FUZZY'));
  const shown = flags.has('TRIM') ? trimmed(best) : best;
  reply.array(shown.length * (1 + Number(flags.has('WITHSCORES')) + Number(flags.has('WITHPAYLOADS'))));
  for (const { place, score } of shown) {
    const { text, payload } = suggestions.at(place);
    reply.bulk(text);
    if (flags.has('WITHSCORES')) reply.double(score);
    if (flags.has('WITHPAYLOADS')) reply.bulkOrNil(payload.length > 0 ? payload : undefined);
  }
}

function readGetOptions(words: Words) {
  const flags = new Set<(typeof GET_FLAGS)[number]>();
  let count = DEFAULT_COUNT;
  while (!words.isAtEnd) {
    const flag = GET_FLAGS.find((it) => words.take(it));
    if (flag) flags.add(flag);
    else if (words.take('MAX')) count = readCount(words);
    else throw new ReplyError(`Unrecognized argument: ${words.text()}`);
  }
  return { flags, count };
}

function readCount(words: Words): number {
  const count = words.double(new ReplyError(`MAX: ${words.isAtEnd ? Fault.Missing : Fault.Malformed}`));
  if (count < 1) throw new ReplyError(`MAX: ${Fault.OutOfBounds}`);
  return Math.floor(count);
}

function trimmed(best: readonly Completion[]): readonly Completion[] {
  return best.filter(({ score }) => best[0].score <= 0 || score >= best[0].score / TRIM_FACTOR);
}
