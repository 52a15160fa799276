import type { Slice } from '../../../base/bytes/slice';
import type { ReplyWriter } from '../../../resp/writer';

/** Starts a reply of `count` members. */
export function beginMembers(reply: ReplyWriter, count: number, withScores: boolean): void {
  if (withScores) reply.pairs(count);
  else reply.array(count);
}

export function replyWithMember(reply: ReplyWriter, name: Slice, score: number, withScores: boolean): void {
  if (withScores) reply.pair();
  reply.bulk(name);
  if (withScores) reply.double(score);
}
