import type { ReplyWriter } from '../../resp/writer';
import type { Position } from './geohash';

const DECIMALS = 4;
const SCALE = 10 ** DECIMALS;

export function replyWithPosition(reply: ReplyWriter, { longitude, latitude }: Position): void {
  reply.array(2);
  reply.double(longitude);
  reply.double(latitude);
}

/** A string with four decimals, in both protocols. */
export function replyWithDistance(reply: ReplyWriter, distance: number): void {
  const scaled = Math.round(distance * SCALE);
  const whole = Math.floor(scaled / SCALE) | 0;
  reply.text(`${whole}.${String((scaled - whole * SCALE) | 0).padStart(DECIMALS, '0')}`);
}
