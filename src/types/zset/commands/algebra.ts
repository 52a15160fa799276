import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import { SortedSetEvent } from '../events';
import { Tally } from '../tally';
import { SORTED_SET } from '../type';
import {
  type Aggregate,
  type Combine,
  highest,
  intersect,
  lowest,
  smallestFirst,
  subtract,
  sum,
  unite,
} from './combining';
import { type Operand, readOperands } from './operands';
import { propagateResult } from './replay';
import { beginMembers, replyWithMember } from './replies';
import { carryDeadlines } from './storing';

const BAD_WEIGHT = new ReplyError('ERR weight value is not a float');
const BAD_LIMIT = new ReplyError("ERR LIMIT can't be negative");
/** ZINTERCARD looks at its limit after about this many members. */
const MIN_COUNTING_STEP = 128;

interface Operation {
  readonly name: string;
  readonly result: string;
  readonly isWeighted: boolean;
  readonly combine: Combine;
  readonly event: KeyEvent;
}

const UNION: Operation = {
  name: 'ZUNION',
  result: 'the members of any of several sorted sets',
  isWeighted: true,
  combine: unite,
  event: SortedSetEvent.Zunionstore,
};
const INTERSECTION: Operation = {
  name: 'ZINTER',
  result: 'the members that several sorted sets have in common',
  isWeighted: true,
  combine: intersect,
  event: SortedSetEvent.Zinterstore,
};
const DIFFERENCE: Operation = {
  name: 'ZDIFF',
  result: 'the members of a sorted set that are in none of the others',
  isWeighted: false,
  combine: subtract,
  event: SortedSetEvent.Zdiffstore,
};

function operandSyntax({ isWeighted }: Operation): string {
  return `numkeys key [key ...]${isWeighted ? ' [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]' : ''}`;
}

function readAggregate(args: Args, index: number): Aggregate {
  if (args.is(index, 'SUM') || args.is(index, 'COUNT')) return sum;
  if (args.is(index, 'MIN')) return lowest;
  if (args.is(index, 'MAX')) return highest;
  throw SYNTAX_ERROR;
}

interface Request {
  readonly operands: Operand[];
  aggregate: Aggregate;
  withScores: boolean;
}

function readRequest(client: Client, args: Args, { isWeighted }: Operation, stores: boolean): Request {
  const countAt = stores ? 2 : 1;
  const operands = readOperands(client, args, countAt, stores);
  const request: Request = { operands, aggregate: sum, withScores: false };
  for (let i = countAt + 1 + operands.length; i < args.count; i++) {
    if (isWeighted && args.is(i, 'WEIGHTS') && i + operands.length < args.count) {
      for (const operand of operands) operand.weight = args.double(++i, BAD_WEIGHT);
    } else if (isWeighted && args.is(i, 'AGGREGATE')) {
      request.aggregate = readAggregate(args, ++i);
      for (const operand of operands) operand.isCounted = args.is(i, 'COUNT');
    } else if (!stores && args.is(i, 'WITHSCORES')) request.withScores = true;
    else throw SYNTAX_ERROR;
  }
  return request;
}

/** Lends the sorted result to `use`. */
function evaluate(
  db: Database,
  { combine }: Operation,
  { operands, aggregate }: Request,
  use: (result: Tally) => void,
): void {
  Tally.borrow(db.table.storage, (result) => {
    combine(result, operands, aggregate);
    result.sort();
    use(result);
  });
}

function lister(operation: Operation): Declared {
  return command({
    syntax: `${operation.name} ${operandSyntax(operation)} [WITHSCORES]`,
    summary: `Returns ${operation.result}.`,
    flags: Flag.ReadOnly,
    run(client, args) {
      const { db, reply } = client;
      const request = readRequest(client, args, operation, false);
      evaluate(db, operation, request, (result) => {
        beginMembers(reply, result.size, request.withScores);
        for (let rank = 0; rank < result.size; rank++) {
          replyWithMember(reply, result.nameAt(rank), result.scoreAt(rank), request.withScores);
        }
      });
    },
  });
}

function storer(operation: Operation): Declared {
  return command({
    syntax: `${operation.name}STORE destination ${operandSyntax(operation)}`,
    summary: `Stores ${operation.result}.`,
    flags: Flag.Write | Flag.DenyOom,
    keys: ['OW update', 'RO access'],
    run(client, args) {
      const { db, reply } = client;
      const request = readRequest(client, args, operation, true);
      const stored = db.replace(args.key(1), SORTED_SET, operation.event, (target) => {
        evaluate(db, operation, request, (result) => {
          target.fill(result);
          // No member of a difference is in any operand but the first.
          for (const { scores } of request.operands)
            if (scores.timed) carryDeadlines(target, result, scores.timed);
        });
      });
      if (request.operands[0].isCounted) propagateResult(client, args.key(1), stored);
      reply.integer(stored?.size ?? 0);
    },
  });
}

export const zunion = lister(UNION);
export const zinter = lister(INTERSECTION);
export const zdiff = lister(DIFFERENCE);
export const zunionstore = storer(UNION);
export const zinterstore = storer(INTERSECTION);
export const zdiffstore = storer(DIFFERENCE);

export const zintercard = command({
  syntax: 'ZINTERCARD numkeys key [key ...] [LIMIT limit]',
  summary: `Counts ${INTERSECTION.result}.`,
  flags: Flag.ReadOnly,
  run(client, args) {
    const [{ scores }, ...others] = smallestFirst(readOperands(client, args, 1));
    let limit = Infinity;
    for (let i = 3 + others.length; i < args.count; i += 2) {
      if (!args.is(i, 'LIMIT')) throw SYNTAX_ERROR;
      limit = args.nonNegative(i + 1, BAD_LIMIT) || Infinity;
    }
    let count = 0;
    let cursor = 0;
    // In steps, so as to stop soon after the limit.
    do {
      cursor = scores.walkNames(cursor, Math.max(MIN_COUNTING_STEP, limit), (name) => {
        if (others.every((other) => other.scores.scoreOf(name) !== undefined)) count++;
      });
    } while (cursor !== 0 && count < limit);
    client.reply.integer(Math.min(count, limit));
  },
});
