import { formatDouble } from '../../base/double';
import { matchesFilter } from '../../base/glob';
import type { Slice } from '../../base/slice';
import { command, Flag } from '../../engine/command';
import { SORTED_SET } from '../../values/sorted-set/sorted-set';
import { readSampleCount, sampleSize } from '../shared/sampling';
import { readCursor, readScanOptions, replyWithPage } from '../shared/scan';
import { beginMembers } from './replies';

const FULL_DIGITS = 17;
const MIN_PLAIN_EXPONENT = -4;

/** C's "%.17g", which is how Redis's ZSCAN shows the scores of a large set. */
function formatInFull(score: number): string {
  if (!Number.isFinite(score) || Number.isSafeInteger(score)) return formatDouble(score);
  const [mantissa, power] = score.toExponential(FULL_DIGITS - 1).split('e');
  const exponent = Number(power);
  const trimmed = (text: string): string => (text.includes('.') ? text.replace(/\.?0*$/, '') : text);
  if (exponent >= MIN_PLAIN_EXPONENT && exponent < FULL_DIGITS)
    return trimmed(score.toPrecision(FULL_DIGITS));
  return `${trimmed(mantissa)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

export const zscan = command({
  syntax: 'ZSCAN key cursor [MATCH pattern] [COUNT count]',
  summary: 'Returns the next few members of a walk over a sorted set.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const cursor = readCursor(args, 2);
    const set = db.read(args.key(1), SORTED_SET);
    if (!set) return replyWithPage(reply, 0, []);
    const { pattern, count } = readScanOptions(args, 3);
    const format = set.isPacked ? formatDouble : formatInFull;
    const found: [Slice, number][] = [];
    const next = set.scan(cursor, count, (name, score) => {
      if (matchesFilter(pattern, name)) found.push([name, score]);
    });
    reply.array(2);
    reply.bulkInteger(next);
    reply.array(found.length * 2);
    for (const [name, score] of found) {
      reply.bulk(name);
      reply.text(format(score));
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
    if (!set) return count === undefined ? reply.nil() : reply.array(0);
    if (count === undefined) set.sample(-1, (name) => reply.bulk(name));
    else set.sample(count, beginMembers(reply, sampleSize(count, set.size), args.count === 4));
  },
});
