import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { writeMembers } from '../../../engine/shared/members/lookup';
import type { Args } from '../../../resp/args';
import { SORTED_SET } from '../type';
import { Addition, AddOption, addOptionOf } from './addition';

export const NX_WITH_XX: ReplyError = new ReplyError(
  'ERR XX and NX options at the same time are not compatible',
);
const CLASHING_CONDITIONS = new ReplyError(
  'ERR GT, LT, and/or NX options at the same time are not compatible',
);
const SEVERAL_INCREMENTS = new ReplyError('ERR INCR option supports a single increment-element pair');

function checkOptions(options: AddOption, pairs: number): void {
  if (options & AddOption.Nx && options & AddOption.Xx) throw NX_WITH_XX;
  const conditions = options & (AddOption.Nx | AddOption.Gt | AddOption.Lt);
  const hasSeveral = (conditions & (conditions - 1)) !== 0;
  if (hasSeveral) throw CLASHING_CONDITIONS;
  if (options & AddOption.Incr && pairs > 1) throw SEVERAL_INCREMENTS;
}

function addMembers({ db, reply }: Client, args: Args, implied: AddOption): void {
  let options = implied;
  let first = 2;
  for (; first < args.count; first++) {
    const option = addOptionOf(args.bytes(first));
    if (option === AddOption.None) break;
    options |= option;
  }
  if (first === args.count || (args.count - first) % 2 !== 0) throw SYNTAX_ERROR;
  const pairs = (args.count - first) >> 1;
  checkOptions(options, pairs);
  const firstScore = args.double(first);
  for (let i = first + 2; i < args.count; i += 2) args.double(i);

  const existing = writeMembers(db, SORTED_SET, args, first + 1, args.count, 2);
  const addition = new Addition(db, args.key(1), existing, options, pairs);
  const score = addition.add(args.bytes(first + 1), firstScore);
  for (let i = first + 2; i < args.count; i += 2) addition.add(args.bytes(i + 1), args.double(i));
  const count = addition.finish();
  if (!(options & AddOption.Incr)) reply.integer(count);
  else if (score === undefined) reply.nil();
  else reply.double(score);
}

export const zadd = command({
  syntax: 'ZADD key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]',
  summary: 'Adds members to a sorted set, or changes their scores.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run: (client, args) => addMembers(client, args, AddOption.None),
});

export const zincrby = command({
  syntax: 'ZINCRBY key increment member',
  summary: "Adds to a member's score, which starts at 0.",
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run: (client, args) => addMembers(client, args, AddOption.Incr),
});
