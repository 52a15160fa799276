import type { ReplyWriter } from '../../../resp/writer';
import type { ScoreVisitor } from '../sorted-set';

/** Starts a reply of `count` members, and returns the visitor that writes each. */
export function beginMembers(reply: ReplyWriter, count: number, withScores: boolean): ScoreVisitor {
  if (!withScores) {
    reply.array(count);
    return (name) => reply.bulk(name);
  }
  reply.pairs(count);
  return (name, score) => {
    reply.pair();
    reply.bulk(name);
    reply.double(score);
  };
}
