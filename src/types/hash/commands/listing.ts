import type { Slice } from '../../../base/bytes/slice';
import { matchesFilter } from '../../../base/glob';
import { command, type Declared, Flag } from '../../../engine/command';
import { readSampleCount, sampleSize } from '../../../engine/shared/sampling';
import { readCursor, readScanOptions, replyWithPage } from '../../../engine/shared/scan';
import { sampleMembers } from '../../../store/members/sampling';
import { HASH } from '../type';

function lister(name: string, summary: string, parts: 'names' | 'values' | 'both'): Declared {
  return command({
    syntax: `${name} key`,
    summary,
    flags: Flag.ReadOnly | Flag.Quick,
    tips: ['nondeterministic_output_order'],
    run({ db, reply }, args) {
      const hash = db.read(args.key(1), HASH);
      if (parts === 'both') reply.map(hash?.liveSize ?? 0);
      else reply.array(hash?.liveSize ?? 0);
      hash?.forEach((field, value) => {
        if (parts !== 'values') reply.bulk(field);
        if (parts !== 'names') reply.bulk(value);
      });
    },
  });
}

export const hgetall = lister('HGETALL', 'Returns all fields and their values.', 'both');
export const hkeys = lister('HKEYS', 'Returns the names of all fields.', 'names');
export const hvals = lister('HVALS', 'Returns the values of all fields.', 'values');

export const hscan = command({
  syntax: 'HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]',
  summary: 'Returns the next few fields of a walk over a hash.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const cursor = readCursor(args, 2);
    const hash = db.read(args.key(1), HASH);
    if (!hash) return replyWithPage(reply, 0, []);
    const { pattern, count, withValues } = readScanOptions(args, 3, 'NOVALUES');
    const found: Slice[] = [];
    const next = hash.scan(cursor, count, (field, value) => {
      if (!matchesFilter(pattern, field)) return;
      found.push(field);
      if (withValues) found.push(value);
    });
    replyWithPage(reply, next, found);
  },
});

export const hrandfield = command({
  syntax: 'HRANDFIELD key [count [WITHVALUES]]',
  summary: 'Returns fields at random.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const count = args.count > 2 ? readSampleCount(args, 'WITHVALUES') : -1;
    const withValues = args.count === 4;
    if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), undefined, false);
    const hash = db.read(args.key(1), HASH);
    const size = sampleSize(count, hash?.liveSize ?? 0);
    if (withValues) reply.pairs(size);
    else if (args.count > 2) reply.array(size);
    else if (size === 0) reply.nil();
    if (!hash || size === 0) return;
    sampleMembers(hash, count, (field, value) => {
      if (withValues) reply.pair();
      reply.bulk(field);
      if (withValues) reply.bulk(value);
    });
  },
});
