import { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { StringEvent } from '../../string/events';
import { STRING } from '../../string/type';
import { BitOperation, combine } from '../combine';

/** By `BitOperation`. */
const OPERATION_WORDS = ['AND', 'OR', 'XOR', 'NOT'];
const NOT_TAKES_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');

export const bitop = command({
  syntax: 'BITOP <AND | OR | XOR | NOT> destkey key [key ...]',
  summary: 'Combines strings bit by bit, and stores the result.',
  flags: Flag.Write | Flag.DenyOom,
  keys: ['OW update', 'RO access'],
  run({ db, reply }, args) {
    const operation = OPERATION_WORDS.findIndex((word) => args.is(1, word));
    if (operation < 0) throw SYNTAX_ERROR;
    if (operation === BitOperation.Not && args.count > 4) throw NOT_TAKES_ONE;
    const operands = args.range(3).map((key) => db.read(key, STRING)?.bytes ?? Slice.empty());
    const length = operands.reduce((longest, operand) => Math.max(longest, operand.length), 0);
    if (length === 0) db.delete(args.key(2));
    else
      db.replace(args.key(2), STRING, StringEvent.Set, (result) =>
        combine(operation, result.resize(length), operands),
      );
    reply.integer(length);
  },
});
