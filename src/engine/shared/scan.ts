// What SCAN, HSCAN, SSCAN and ZSCAN have in common.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { parseInt64 } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';
import type { ReplyWriter } from '../../resp/writer';

const INVALID_CURSOR = new ReplyError('ERR invalid cursor');
const NOVALUES_MISUSED = new ReplyError('ERR NOVALUES option can only be used in HSCAN');
const NOSCORES_MISUSED = new ReplyError('ERR NOSCORES option can only be used in ZSCAN');
const DEFAULT_COUNT = 10;
const UINT64_MAX = 2n ** 64n - 1n;

export interface ScanOptions {
  pattern: Slice | undefined;
  count: number;
  type: string | undefined;
  withValues: boolean;
}

export function readCursor(args: Args, index: number): number {
  const usual = parseInt64(args.bytes(index));
  if (typeof usual === 'number' && usual >= 0) return usual;
  const text = args.text(index);
  if (!/^\+?\d{1,20}$/.test(text) || BigInt(text) > UINT64_MAX) throw INVALID_CURSOR;
  return Number(text);
}

/** `extra` is the one option that this command has beyond MATCH and COUNT. */
export function readScanOptions(
  args: Args,
  from: number,
  extra?: 'TYPE' | 'NOVALUES' | 'NOSCORES',
): ScanOptions {
  const options: ScanOptions = {
    pattern: undefined,
    count: DEFAULT_COUNT,
    type: undefined,
    withValues: true,
  };
  for (let i = from; i < args.count; i++) {
    if (args.is(i, 'MATCH')) options.pattern = args.bytes(++i);
    else if (args.is(i, 'COUNT')) options.count = args.integer(++i);
    else if (args.is(i, 'TYPE') && extra === 'TYPE') options.type = args.text(++i).toLowerCase();
    else if (extra && args.is(i, extra)) options.withValues = false;
    else if (args.is(i, 'NOVALUES')) throw NOVALUES_MISUSED;
    else throw args.is(i, 'NOSCORES') ? NOSCORES_MISUSED : SYNTAX_ERROR;
    if (options.count < 1) throw SYNTAX_ERROR;
  }
  return options;
}

/** The items are read after the step that found them, so they must be slices that last: stored bytes or copies. */
export function replyWithPage(reply: ReplyWriter, cursor: number, items: readonly Slice[]): void {
  reply.array(2);
  reply.bulkInteger(cursor);
  reply.array(items.length);
  for (const item of items) reply.bulk(item);
}
