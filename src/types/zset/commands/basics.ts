import { SYNTAX_ERROR, wrongArity } from '../../../base/errors';
import { command, type Declared, Flag } from '../../../engine/command';
import { writeMembers } from '../../../engine/shared/members/lookup';
import type { ReplyWriter } from '../../../resp/writer';
import { SortedSetEvent } from '../events';
import { SORTED_SET } from '../type';

function replyWithScore(reply: ReplyWriter, score: number | undefined): void {
  if (score === undefined) reply.nil();
  else reply.double(score);
}

export const zcard = command({
  syntax: 'ZCARD key',
  summary: 'Returns the number of members of a sorted set.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.integer(db.read(args.key(1), SORTED_SET)?.size ?? 0),
});

export const zscore = command({
  syntax: 'ZSCORE key member',
  summary: "Returns a member's score.",
  flags: Flag.ReadOnly | Flag.Fast,
  run: ({ db, reply }, args) =>
    replyWithScore(reply, db.read(args.key(1), SORTED_SET)?.scoreOf(args.bytes(2))),
});

export const zmscore = command({
  syntax: 'ZMSCORE key member [member ...]',
  summary: 'Returns the scores of several members.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const set = db.read(args.key(1), SORTED_SET);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) replyWithScore(reply, set?.scoreOf(args.bytes(i)));
  },
});

function ranker(name: string, summary: string, reverse: boolean): Declared {
  return command({
    syntax: `${name} key member [WITHSCORE]`,
    summary,
    flags: Flag.ReadOnly | Flag.Fast,
    run({ db, reply }, args) {
      if (args.count > 4) throw wrongArity(name.toLowerCase());
      const withScore = args.count === 4;
      if (withScore && !args.is(3, 'WITHSCORE')) throw SYNTAX_ERROR;
      const set = db.read(args.key(1), SORTED_SET);
      if (!set?.findLive(args.bytes(2))) return withScore ? reply.nilArray() : reply.nil();
      if (withScore) reply.array(2);
      reply.integer(reverse ? set.size - 1 - set.rank : set.rank);
      if (withScore) reply.double(set.score);
    },
  });
}

export const zrank = ranker('ZRANK', "Returns a member's place, counting from the lowest score.", false);
export const zrevrank = ranker(
  'ZREVRANK',
  "Returns a member's place, counting from the highest score.",
  true,
);

export const zrem = command({
  syntax: 'ZREM key member [member ...]',
  summary: 'Removes members from a sorted set.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const set = writeMembers(db, SORTED_SET, args, 2);
    if (!set) return reply.integer(0);
    const removed = args.range(2).filter((name) => set.delete(name));
    if (removed.length > 0) db.changed(set, SortedSetEvent.Zrem, removed.length, removed);
    reply.integer(removed.length);
  },
});
