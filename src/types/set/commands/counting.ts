import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { command, type Declared, Flag } from '../../../engine/command';
import { NUMKEYS_NOT_POSITIVE } from '../../../engine/shared/multi-pop';
import { DIFFERENCE, INTERSECTION, type Operation, UNION } from '../algebra';
import { estimateUnion } from '../union-estimate';
import { readSets } from './operands';

const TOO_MANY_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const NEGATIVE_LIMIT = new ReplyError("ERR LIMIT can't be negative");

function counting(
  name: string,
  summary: string,
  operation: Operation,
  estimate?: Operation['count'],
): Declared {
  return command({
    syntax: `${name} numkeys key [key ...] ${estimate ? '[APPROX] ' : ''}[LIMIT limit]`,
    summary,
    flags: Flag.ReadOnly,
    run({ db, reply }, args) {
      const keysEnd = 2 + args.integerBetween(1, 1, INT64_MAX, NUMKEYS_NOT_POSITIVE);
      if (keysEnd > args.count) throw TOO_MANY_KEYS;
      let limit = Infinity;
      let { count } = operation;
      for (let i = keysEnd; i < args.count; i++) {
        if (args.is(i, 'LIMIT')) limit = args.nonNegative(++i, NEGATIVE_LIMIT) || Infinity;
        else if (estimate && args.is(i, 'APPROX')) count = estimate;
        else throw SYNTAX_ERROR;
      }
      reply.integer(Math.min(count(readSets(db, args.range(2, keysEnd)), limit), limit));
    },
  });
}

export const sintercard = counting('SINTERCARD', 'Counts the members that all the sets have.', INTERSECTION);
export const sunioncard = counting(
  'SUNIONCARD',
  'Counts the members that any of the sets has.',
  UNION,
  estimateUnion,
);
export const sdiffcard = counting('SDIFFCARD', 'Counts the members that only the first set has.', DIFFERENCE);
