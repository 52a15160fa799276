import { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { KeyUse } from '../../../engine/commands/key-specs';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { offsetOf } from '../../../memory/memory';
import { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { StringEvent } from '../../string/events';
import { MAX_INLINE_STRING_BYTES, REFERENCE_BYTES } from '../../string/string';
import { STRING } from '../../string/type';
import { type Bitmap, StringBitmap } from '../bitmap';
import { combine } from '../combine';
import type { Compressed } from '../compression';
import { BitOperation, singlesOutFirst } from '../operations';
import { readBitmap } from './opening';

/** By `BitOperation`. */
const OPERATION_WORDS = ['AND', 'OR', 'XOR', 'NOT', 'DIFF', 'DIFF1', 'ANDOR', 'ONE'];
const NOT_TAKES_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');
const FIRST_SOURCE = 3;
/** `Memory.effort` wraps. */
const MAX_EFFORT = 2 ** 28;

export const BITOP_PARAMETERS: string = `<${OPERATION_WORDS.join(' | ')}> destkey key [key ...]`;
export const BITOP_KEYS: readonly KeyUse[] = ['OW update', 'RO access'];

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

export function runBitop(client: Client, args: Args, compressed: Compressed, compresses: boolean): void {
  const { db, reply } = client;
  const operation = readOperation(args);
  const sources: Bitmap[] = [];
  const strings: Slice[] = [];
  let length = 0;
  for (let i = FIRST_SOURCE; i < args.count; i++) {
    const source = readBitmap(db, args.key(i), compressed) ?? new StringBitmap(Slice.empty());
    length = Math.max(length, source.byteLength);
    sources.push(source);
    if (source instanceof StringBitmap) strings.push(source.bytes);
  }
  const key = args.key(2);
  reply.integer(length);
  if (length === 0) return void db.delete(key);
  db.keyspace.storage.memory.spend(Math.min(length * sources.length, MAX_EFFORT));
  const hasOnlyStrings = strings.length === sources.length;
  if (hasOnlyStrings && !compresses) {
    (length > MAX_INLINE_STRING_BYTES ? storeLong : storeShort)(db, key, length, operation, strings);
    return db.changed(key, StringEvent.Set);
  }
  compressed.get().store(db, key, length, operation, sources);
  if (hasOnlyStrings) propagateAsCompressed(client, args);
}

function propagateAsCompressed({ db, effects }: Client, args: Args): void {
  effects.suppress();
  if (effects.active) effects.record(db, Args.of(['BITROAROP', ...args.range(1)]));
}
