import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { command, type Declared, Flag } from '../../../engine/command';
import { NUMKEYS_NOT_POSITIVE } from '../../../engine/shared/multi-pop';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import { countCommon, DIFFERENCE, INTERSECTION, type Operands, type Operation, UNION } from '../algebra';
import { SetEvent } from '../events';
import { SET } from '../type';

const TOO_MANY_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const NEGATIVE_LIMIT = new ReplyError("ERR LIMIT can't be negative");

function readSets(db: Database, keys: readonly Slice[]): Operands {
  return keys.map((key) => db.read(key, SET));
}

function returning(name: string, summary: string, operation: Operation): Declared {
  return command({
    syntax: `${name} key [key ...]`,
    summary,
    flags: Flag.ReadOnly,
    tips: ['nondeterministic_output_order'],
    run({ db, reply }, args) {
      const operands = readSets(db, args.range(1));
      const header = reply.open();
      let count = 0;
      operation.visit(operands, (member) => {
        reply.bulk(member);
        count++;
      });
      reply.close(header, 'set', count);
    },
  });
}

export const sinter = returning('SINTER', 'Returns the members that all the sets have.', INTERSECTION);
export const sunion = returning('SUNION', 'Returns the members that any of the sets has.', UNION);
export const sdiff = returning('SDIFF', 'Returns the members that only the first set has.', DIFFERENCE);

function storing(name: string, event: KeyEvent, operation: Operation): Declared {
  return command({
    syntax: `${name}STORE destination key [key ...]`,
    summary: `Stores the result of ${name} in a key.`,
    flags: Flag.Write | Flag.DenyOom,
    keys: ['OW update', 'RO access'],
    run({ db, reply }, args) {
      const operands = readSets(db, args.range(2));
      reply.integer(
        db.replace(args.key(1), SET, event, (result) => operation.fill(result, operands))?.size ?? 0,
      );
    },
  });
}

export const sinterstore = storing('SINTER', SetEvent.Sinterstore, INTERSECTION);
export const sunionstore = storing('SUNION', SetEvent.Sunionstore, UNION);
export const sdiffstore = storing('SDIFF', SetEvent.Sdiffstore, DIFFERENCE);

export const sintercard = command({
  syntax: 'SINTERCARD numkeys key [key ...] [LIMIT limit]',
  summary: 'Counts the members that all the sets have.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args) {
    const keysEnd = 2 + args.integerBetween(1, 1, INT64_MAX, NUMKEYS_NOT_POSITIVE);
    if (keysEnd > args.count) throw TOO_MANY_KEYS;
    let limit = Infinity;
    for (let i = keysEnd; i < args.count; i += 2) {
      if (!args.is(i, 'LIMIT')) throw SYNTAX_ERROR;
      limit = args.nonNegative(i + 1, NEGATIVE_LIMIT) || Infinity;
    }
    reply.integer(countCommon(readSets(db, args.range(2, keysEnd)), limit));
  },
});
