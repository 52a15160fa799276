import { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { offsetOf } from '../../../memory/memory';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { StringEvent } from '../../string/events';
import { MAX_INLINE_STRING_BYTES, REFERENCE_BYTES } from '../../string/string';
import { STRING } from '../../string/type';
import { combine } from '../combine';
import { BitOperation, singlesOutFirst } from '../operations';

/** By `BitOperation`. */
const OPERATION_WORDS = ['AND', 'OR', 'XOR', 'NOT', 'DIFF', 'DIFF1', 'ANDOR', 'ONE'];
const NOT_TAKES_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');
const FIRST_SOURCE = 3;

function readOperation(args: Args): BitOperation {
  let operation = BitOperation.And;
  while (!args.is(1, OPERATION_WORDS[operation])) {
    if (++operation === OPERATION_WORDS.length) throw SYNTAX_ERROR;
  }
  const sources = args.count - FIRST_SOURCE;
  if (operation === BitOperation.Not && sources > 1) throw NOT_TAKES_ONE;
  if (singlesOutFirst(operation) && sources < 2)
    throw new ReplyError(
      `ERR BITOP ${OPERATION_WORDS[operation]} must be called with at least two source keys.`,
    );
  return operation;
}

// Both build the result aside, since the destination may be a source.

function storeShort(
  db: Database,
  key: Slice,
  length: number,
  operation: BitOperation,
  operands: Slice[],
): void {
  const existing = db.writeAny(key);
  const result = new Slice(db.keyspace.storage.scratch(length), 0, length);
  combine(operation, result, operands);
  const entry = db.put(key, existing, STRING, length, NO_DEADLINE);
  result.copyTo(entry.block, entry.valueStart);
  // Makes its encoding "raw".
  STRING.open(entry).resize(length);
}

function storeLong(
  db: Database,
  key: Slice,
  length: number,
  operation: BitOperation,
  operands: Slice[],
): void {
  const { memory } = db.keyspace.storage;
  const slot = memory.allocate(length);
  try {
    combine(operation, new Slice(memory.block(slot), offsetOf(slot), length), operands);
    STRING.open(db.put(key, db.writeAny(key), STRING, REFERENCE_BYTES, NO_DEADLINE)).refer(slot, length);
  } catch (error) {
    memory.free(slot);
    throw error;
  }
}

export const bitop = command({
  syntax: 'BITOP <AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]',
  summary: 'Combines strings bit by bit, and stores the result.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: ['OW update', 'RO access'],
  run({ db, reply }, args) {
    const operation = readOperation(args);
    const operands: Slice[] = [];
    let length = 0;
    for (let i = FIRST_SOURCE; i < args.count; i++) {
      const bytes = db.read(args.key(i), STRING)?.bytes ?? Slice.empty();
      length = Math.max(length, bytes.length);
      operands.push(bytes);
    }
    const key = args.key(2);
    reply.integer(length);
    if (length === 0) return void db.delete(key);
    db.keyspace.storage.memory.spend(length * operands.length);
    (length > MAX_INLINE_STRING_BYTES ? storeLong : storeShort)(db, key, length, operation, operands);
    db.changed(key, StringEvent.Set);
  },
});
