// The options of XADD and XTRIM.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Storage } from '../../../store/entries/storage';
import type { Trim } from '../entry-log';
import { Policy } from '../references';
import { limitsOf } from '../settings';
import { isSign, readId, Sign } from './ids';

const UNSET: number = -1;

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

const TWO_PRODUCERS = new ReplyError('ERR syntax error, IDMP/IDMPAUTO specified multiple times');

export function policyOf(word: Slice): Policy | undefined {
  if (word.is(Policy.Acked)) return Policy.Acked;
  if (word.is(Policy.DelRef)) return Policy.DelRef;
  return word.is(Policy.KeepRef) ? Policy.KeepRef : undefined;
}

export function isReplayed({ kind }: Client): boolean {
  return kind === 'primary' || kind === 'log';
}

/** Once checked, the options of a command that trims are its `Trim`. */
export class WriteOptions implements Trim {
  /** The index of the first word that is no option. */
  end = 2;
  createsStream = true;
  threshold: Trim['threshold'] = UNSET;
  isApproximate = false;
  limit = UNSET;
  policy = Policy.KeepRef;
  producer: Slice | undefined = undefined;
  /** Undefined with IDMPAUTO. */
  iid: Slice | undefined = undefined;
  private hasPolicy = false;

  constructor(args: Args, isAdding: boolean) {
    for (; this.end < args.count; this.end++) {
      const word = args.items[this.end];
      const hasValue = this.end + 1 < args.count;
      if (isAdding && isSign(word, Sign.Star)) break;
      if (hasValue && word.is('MAXLEN')) this.readThreshold(args, true);
      else if (hasValue && word.is('MINID')) this.readThreshold(args, false);
      else if (hasValue && word.is('LIMIT')) this.limit = readAmount(args, ++this.end, NEGATIVE_LIMIT);
      else if (this.readPolicy(word)) continue;
      else if (!isAdding) throw SYNTAX_ERROR;
      else if (word.is('NOMKSTREAM')) this.createsStream = false;
      else if (hasValue && word.is('IDMPAUTO')) this.readProducer(args, 'IDMPAUTO');
      else if (this.end + 2 < args.count && word.is('IDMP')) this.readProducer(args, 'IDMP');
      else break;
    }
  }

  /** Checks that the options fit together, and returns whether they ask for a trim. */
  check(client: Client): boolean {
    const { limit } = this;
    const trims = this.threshold !== UNSET;
    if (!trims && limit > 0) throw LIMIT_ALONE;
    // Redis propagates an approximate trim as an exact one, but leaves its LIMIT in.
    const replays = isReplayed(client);
    if (limit !== UNSET && !this.isApproximate && !replays) throw LIMIT_WITH_EXACT;
    if (replays || limit === 0) this.limit = Infinity;
    else if (limit === UNSET && this.isApproximate) this.limit = defaultLimit(client.db.keyspace.storage);
    return trims;
  }

  /** The same for a command that must trim. */
  checkTrim(client: Client): void {
    if (this.threshold === UNSET && this.limit <= 0) throw NO_STRATEGY;
    this.check(client);
  }

  /** Returns whether the word is the first that names one. */
  private readPolicy(word: Slice): boolean {
    const policy = this.hasPolicy ? undefined : policyOf(word);
    if (!policy) return false;
    this.policy = policy;
    this.hasPolicy = true;
    return true;
  }

  private readProducer(args: Args, option: 'IDMP' | 'IDMPAUTO'): void {
    if (this.producer) throw TWO_PRODUCERS;
    this.producer = readName(args, ++this.end, option, 'producer');
    if (option === 'IDMP') this.iid = readName(args, ++this.end, option, 'idempotent');
  }

  private readThreshold(args: Args, isLength: boolean): void {
    if (this.threshold !== UNSET) throw TWO_STRATEGIES;
    const word = args.items[++this.end];
    if (this.end + 1 < args.count) {
      this.isApproximate = isSign(word, Sign.Tilde);
      if (this.isApproximate || isSign(word, Sign.Equals)) this.end++;
    }
    this.threshold = isLength ? readAmount(args, this.end, NEGATIVE_LENGTH) : readId(args.bytes(this.end));
  }
}

function defaultLimit(storage: Storage): number {
  const usual = DEFAULT_LIMIT_NODES * limitsOf(storage)['stream-node-max-entries'];
  return Math.min(usual || DEFAULT_LIMIT_WITH_UNCOUNTED_NODES, MAX_DEFAULT_LIMIT);
}

function readName(args: Args, index: number, option: string, kind: string): Slice {
  const name = args.bytes(index);
  if (name.length === 0) throw new ReplyError(`ERR syntax error, ${option} requires a non-empty ${kind} ID`);
  return name;
}

function readAmount(args: Args, index: number, ifNegative: ReplyError): number {
  const amount = args.integer(index);
  if (amount < 0) throw ifNegative;
  return amount;
}
