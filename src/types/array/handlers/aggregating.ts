import { ReplyError, wrongArity } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { countEqual, extremeOf, foldIntegers, sumOf } from '../aggregates';
import type { Cursor } from '../cursor';
import { ARRAY } from '../type';
import { readIndex } from './arguments';

const UNKNOWN_OPERATION = new ReplyError('ERR unknown operation');
const MATCH_TAKES_VALUE = new ReplyError('ERR MATCH requires a value argument');

interface Operation {
  readonly word: string;
  /** The result for a missing key. */
  readonly ofNothing?: number;
  readonly apply: (cursor: Cursor, args: Args) => string | Int64 | undefined;
}

const OPERATIONS: readonly Operation[] = [
  { word: 'SUM', apply: sumOf },
  { word: 'MIN', apply: (cursor) => extremeOf(cursor, -1) },
  { word: 'MAX', apply: (cursor) => extremeOf(cursor, 1) },
  { word: 'AND', apply: (cursor) => foldIntegers(cursor, (a, b) => a & b) },
  { word: 'OR', apply: (cursor) => foldIntegers(cursor, (a, b) => a | b) },
  { word: 'XOR', apply: (cursor) => foldIntegers(cursor, (a, b) => a ^ b) },
  { word: 'MATCH', ofNothing: 0, apply: (cursor, args) => countEqual(cursor, args.bytes(5)) },
  { word: 'USED', ofNothing: 0, apply: (cursor) => cursor.count() },
];

export const arop: Handler = ({ db, reply }, args) => {
  const from = readIndex(args, 2);
  const to = readIndex(args, 3);
  const operation = OPERATIONS.find(({ word }) => args.is(4, word));
  if (!operation) throw UNKNOWN_OPERATION;
  const takesValue = operation.word === 'MATCH';
  if (args.count !== (takesValue ? 6 : 5)) throw takesValue ? MATCH_TAKES_VALUE : wrongArity('arop');
  const array = db.read(args.key(1), ARRAY);
  const result = array ? operation.apply(array.elements(from, to), args) : operation.ofNothing;
  if (result === undefined) reply.nil();
  else if (typeof result === 'string') reply.text(result);
  else reply.integer(result);
};
