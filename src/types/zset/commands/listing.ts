import { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { matchesFilter } from '../../../base/glob';
import { DOUBLE_ROOM_BYTES, writeDouble, writeDoubleInFull } from '../../../base/numbers/double-text';
import { command, Flag } from '../../../engine/command';
import { readSampleCount, sampleSize } from '../../../engine/shared/sampling';
import { readCursor, readScanOptions, replyWithPage } from '../../../engine/shared/scan';
import { sampleMembers } from '../sampling';
import { SORTED_SET } from '../type';
import { beginMembers, replyWithMember } from './replies';

export const zscan = command({
  syntax: 'ZSCAN key cursor [MATCH pattern] [COUNT count] [NOSCORES]',
  summary: 'Returns the next few members of a walk over a sorted set.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const cursor = readCursor(args, 2);
    const set = db.read(args.key(1), SORTED_SET);
    if (!set) return replyWithPage(reply, 0, []);
    const { pattern, count, withValues } = readScanOptions(args, 3, 'NOSCORES');
    const found: [Slice, number][] = [];
    const next = set.scan(cursor, count, (name, score) => {
      if (matchesFilter(pattern, name)) found.push([name, score]);
    });
    if (!withValues)
      return replyWithPage(
        reply,
        next,
        found.map(([name]) => name),
      );
    reply.array(2);
    reply.bulkInteger(next);
    reply.array(found.length * 2);
    // Scores are strings in both protocols, and Redis gives those of a large set more digits.
    const write = set.isListpack ? writeDouble : writeDoubleInFull;
    const draft = new Block(Buffer.allocUnsafe(DOUBLE_ROOM_BYTES));
    for (const [name, score] of found) {
      reply.bulk(name);
      reply.bulkAt(draft, 0, write(draft, 0, score));
    }
  },
});

export const zrandmember = command({
  syntax: 'ZRANDMEMBER key [count [WITHSCORES]]',
  summary: 'Returns members of a sorted set at random.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const count = args.count > 2 ? readSampleCount(args, 'WITHSCORES') : undefined;
    const set = db.read(args.key(1), SORTED_SET);
    if (!set || set.size === 0) return count === undefined ? reply.nil() : reply.array(0);
    if (count === undefined) sampleMembers(set, -1, (name) => reply.bulk(name));
    else {
      const withScores = args.count === 4;
      beginMembers(reply, sampleSize(count, set.size), withScores);
      sampleMembers(set, count, (name, score) => replyWithMember(reply, name, score, withScores));
    }
  },
});
