import { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { writeMembers } from '../../../engine/shared/members/lookup';
import type { Args } from '../../../resp/args';
import { Addition, AddOption, addOptionOf } from '../../zset/commands/addition';
import { SORTED_SET } from '../../zset/type';
import { encodeScore, geohashText } from '../geohash';
import { distanceBetween } from '../sphere';
import { readPosition, readUnit } from './arguments';
import { positionOf } from './lookup';
import { replyWithDistance, replyWithPosition } from './replies';

const GEOADD_OPTIONS = AddOption.Nx | AddOption.Xx | AddOption.Ch;

export function geoadd({ db, reply, effects }: Client, args: Args): void {
  let options = AddOption.None;
  let first = 2;
  for (; first < args.count; first++) {
    const option = addOptionOf(args.bytes(first)) & GEOADD_OPTIONS;
    if (option === AddOption.None) break;
    options |= option;
  }
  const isContradictory = options & AddOption.Nx && options & AddOption.Xx;
  if (first === args.count || (args.count - first) % 3 !== 0 || isContradictory) throw SYNTAX_ERROR;
  const scores: number[] = [];
  for (let i = first; i < args.count; i += 3) scores.push(encodeScore(readPosition(args, i)));

  const existing = writeMembers(db, SORTED_SET, args, first + 2, args.count, 3);
  const addition = new Addition(db, args.key(1), existing, options, scores.length);
  for (let place = 0; place < scores.length; place++)
    addition.add(args.bytes(first + place * 3 + 2), scores[place]);
  reply.integer(addition.finish());
  if (effects.active && addition.changes > 0) {
    const names = args.range(first + 2, args.count, 3);
    const pairs = scores.flatMap((score, place) => [Slice.of(String(score)), names[place]]);
    effects.rewrite(db, 'ZADD', args.range(1, first), pairs);
  }
}

export function geopos({ db, reply }: Client, args: Args): void {
  const set = db.read(args.key(1), SORTED_SET);
  reply.array(args.count - 2);
  for (let i = 2; i < args.count; i++) {
    const position = positionOf(set, args.bytes(i));
    if (position) replyWithPosition(reply, position);
    else reply.nilArray();
  }
}

export function geohash({ db, reply }: Client, args: Args): void {
  const set = db.read(args.key(1), SORTED_SET);
  reply.array(args.count - 2);
  for (let i = 2; i < args.count; i++) {
    const position = positionOf(set, args.bytes(i));
    if (position) reply.text(geohashText(position));
    else reply.nil();
  }
}

export function geodist({ db, reply }: Client, args: Args): void {
  if (args.count > 5) throw SYNTAX_ERROR;
  const unit = args.count === 5 ? readUnit(args, 4) : 1;
  const set = db.read(args.key(1), SORTED_SET);
  const from = positionOf(set, args.bytes(2));
  const to = positionOf(set, args.bytes(3));
  if (from && to) replyWithDistance(reply, distanceBetween(from, to) / unit);
  else reply.nil();
}
