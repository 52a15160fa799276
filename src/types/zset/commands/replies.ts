import type { Slice } from '../../../base/bytes/slice';
import type { ReplyWriter } from '../../../resp/writer';
import { Shown } from '../leaf/replying';

/** Starts a reply of `count` members. */
export function beginMembers(reply: ReplyWriter, count: number, withScores: boolean): Shown {
  if (!withScores) {
    reply.array(count);
    return Shown.Name;
  }
  reply.pairs(count);
  return reply.protocol === 3 ? Shown.Pair : Shown.NameThenScore;
}

export function replyWithMember(reply: ReplyWriter, name: Slice, score: number, withScores: boolean): void {
  if (withScores) reply.pair();
  reply.bulk(name);
  if (withScores) reply.double(score);
}
