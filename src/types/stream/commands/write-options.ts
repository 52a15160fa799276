// The options of XADD and XTRIM.

import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Trim } from '../entry-log';
import { limitsOf } from '../settings';
import { readId } from './ids';

export const TRIM_SYNTAX = '<MAXLEN | MINID> [= | ~] threshold [LIMIT count]';

// Without LIMIT, approximate trimming removes a bounded number of nodes at a time.
const DEFAULT_LIMIT_NODES = 100;
const DEFAULT_LIMIT_WITH_UNCOUNTED_NODES = 10_000;
const MAX_DEFAULT_LIMIT = 1_000_000;

const TWO_STRATEGIES = new ReplyError(
  'ERR syntax error, MAXLEN and MINID options at the same time are not compatible',
);
const NEGATIVE_LENGTH = new ReplyError('ERR The MAXLEN argument must be >= 0.');
const NEGATIVE_LIMIT = new ReplyError('ERR The LIMIT argument must be >= 0.');
const LIMIT_ALONE = new ReplyError(
  'ERR syntax error, LIMIT cannot be used without specifying a trimming strategy',
);
const NO_STRATEGY = new ReplyError('ERR syntax error, XTRIM must be called with a trimming strategy');
const LIMIT_WITH_EXACT = new ReplyError(
  'ERR syntax error, LIMIT cannot be used without the special ~ option',
);

export class WriteOptions {
  /** The index of the first word that is no option. */
  end = 2;
  createsStream = true;
  private threshold: Trim['threshold'] | undefined = undefined;
  private isApproximate = false;
  private limit: number | undefined = undefined;

  constructor(args: Args, command: 'XADD' | 'XTRIM') {
    for (; this.end < args.count; this.end++) {
      const word = args.bytes(this.end);
      const hasValue = this.end + 1 < args.count;
      if (command === 'XADD' && word.is('*')) break;
      if (hasValue && (word.is('MAXLEN') || word.is('MINID'))) this.readThreshold(args);
      else if (hasValue && word.is('LIMIT')) this.limit = readAmount(args, ++this.end, NEGATIVE_LIMIT);
      else if (command === 'XTRIM') throw SYNTAX_ERROR;
      else if (word.is('NOMKSTREAM')) this.createsStream = false;
      else break;
    }
  }

  /** Checks that the options fit together. */
  optionalTrim({ kind, db }: Client): Trim | undefined {
    const { threshold, isApproximate, limit } = this;
    if (threshold === undefined && limit) throw LIMIT_ALONE;
    // Redis propagates an approximate trim as an exact one, but leaves its LIMIT in.
    const isReplayed = kind === 'primary' || kind === 'log';
    if (limit !== undefined && !isApproximate && !isReplayed) throw LIMIT_WITH_EXACT;
    if (threshold === undefined) return undefined;
    if (isReplayed || !isApproximate) return { threshold, isApproximate, limit: Infinity };
    const usual = DEFAULT_LIMIT_NODES * limitsOf(db.keyspace.storage)['stream-node-max-entries'];
    const most = limit ?? Math.min(usual || DEFAULT_LIMIT_WITH_UNCOUNTED_NODES, MAX_DEFAULT_LIMIT);
    return { threshold, isApproximate, limit: most || Infinity };
  }

  requiredTrim(client: Client): Trim {
    if (this.threshold === undefined) throw this.limit ? LIMIT_ALONE : NO_STRATEGY;
    return this.optionalTrim(client) as Trim;
  }

  private readThreshold(args: Args): void {
    if (this.threshold !== undefined) throw TWO_STRATEGIES;
    const isLength = args.is(this.end++, 'MAXLEN');
    if (this.end + 1 < args.count) {
      this.isApproximate = args.is(this.end, '~');
      if (this.isApproximate || args.is(this.end, '=')) this.end++;
    }
    this.threshold = isLength ? readAmount(args, this.end, NEGATIVE_LENGTH) : readId(args.bytes(this.end));
  }
}

function readAmount(args: Args, index: number, ifNegative: ReplyError): number {
  const amount = args.integer(index);
  if (amount < 0) throw ifNegative;
  return amount;
}
