import type { ReplyWriter } from '../../../resp/writer';
import type { Position } from '../geohash';

const DISTANCE_SCALE = 10_000;

export function replyWithPosition(reply: ReplyWriter, { longitude, latitude }: Position): void {
  reply.array(2);
  reply.double(longitude);
  reply.double(latitude);
}

/** A string with four decimals, in both protocols. */
export function replyWithDistance(reply: ReplyWriter, distance: number): void {
  reply.bulkFixed(Math.round(distance * DISTANCE_SCALE), DISTANCE_SCALE);
}
