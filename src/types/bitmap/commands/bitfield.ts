import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { addInt64, type Int64, parseInt64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { Event } from '../../../store/events';
import type { Compressed } from '../compression';
import { Field, Overflow } from '../field';
import { parseBitOffset } from './offsets';
import { readBitmap, writeAtLeast } from './opening';

const BAD_TYPE = new ReplyError(
  'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
);
const BAD_OVERFLOW = new ReplyError('ERR Invalid OVERFLOW type specified');
const ONLY_GET = new ReplyError('ERR BITFIELD_RO only supports the GET subcommand');
/** By `Overflow`. */
const OVERFLOW_WORDS = ['WRAP', 'SAT', 'FAIL'];
const SIGNED = 0x69;
const UNSIGNED = 0x75;
/** Before an offset, makes it count whole fields. */
const NUMBER_SIGN = 0x23;

interface Step {
  readonly action: 'GET' | 'SET' | 'INCRBY';
  readonly field: Field;
  readonly operand: Int64;
  readonly overflow: Overflow;
}

function parseField(db: Database, type: Slice, offset: Slice): Field {
  const sign = type.length > 0 ? type.byteAt(0) : 0;
  if (sign !== SIGNED && sign !== UNSIGNED) throw BAD_TYPE;
  const width = Number(parseInt64(type.part(1)) ?? 0);
  if (width < 1 || width > (sign === SIGNED ? 64 : 63)) throw BAD_TYPE;
  const countsFields = offset.length > 0 && offset.byteAt(0) === NUMBER_SIGN;
  const bitOffset = countsFields ? parseBitOffset(db, offset.part(1), width) : parseBitOffset(db, offset);
  return new Field(sign === SIGNED, width, bitOffset);
}

function readAction(args: Args, index: number): Step['action'] {
  if (args.is(index, 'GET')) return 'GET';
  if (args.is(index, 'SET')) return 'SET';
  if (args.is(index, 'INCRBY')) return 'INCRBY';
  throw SYNTAX_ERROR;
}

function readSteps(db: Database, args: Args): Step[] {
  const steps: Step[] = [];
  let overflow = Overflow.Wrap;
  for (let i = 2; i < args.count; ) {
    if (args.is(i, 'OVERFLOW')) {
      const mode = args.bytes(i + 1);
      overflow = OVERFLOW_WORDS.findIndex((word) => mode.is(word));
      if (overflow < 0) throw BAD_OVERFLOW;
      i += 2;
      continue;
    }
    const action = readAction(args, i);
    const next = i + (action === 'GET' ? 3 : 4);
    if (next > args.count) throw SYNTAX_ERROR;
    const field = parseField(db, args.bytes(i + 1), args.bytes(i + 2));
    steps.push({ action, field, operand: action === 'GET' ? 0 : args.int64(i + 3), overflow });
    i = next;
  }
  return steps;
}

function isWrite({ action }: Step): boolean {
  return action !== 'GET';
}

/** The value that a write asks for, before it is made to fit. */
function wantedValue({ action, field, operand }: Step, old: Int64): Int64 {
  if (action === 'INCRBY') return addInt64(old, operand) ?? BigInt(old) + BigInt(operand);
  // Redis takes a negative number for an unsigned field as a huge one.
  return operand < 0 && !field.isSigned ? BigInt.asUintN(64, BigInt(operand)) : operand;
}

function readFields({ db, reply }: Client, key: Slice, steps: readonly Step[], compressed: Compressed): void {
  const bitmap = readBitmap(db, key, compressed);
  reply.array(steps.length);
  for (const { field } of steps) reply.integer(bitmap?.read(field) ?? 0);
}

function writeFields(client: Client, key: Slice, steps: readonly Step[], compressed: Compressed): void {
  const { db, reply } = client;
  let length = 0;
  for (const step of steps) if (isWrite(step)) length = Math.max(length, step.field.endByte);
  const { bitmap, hasGrown } = writeAtLeast(client, key, length, compressed);
  let changes = 0;
  reply.array(steps.length);
  for (const step of steps) {
    const old = bitmap.read(step.field);
    const value = isWrite(step) ? step.field.fit(wantedValue(step, old), step.overflow) : old;
    if (value === undefined) {
      reply.nil();
      continue;
    }
    reply.integer(step.action === 'INCRBY' ? value : old);
    if (value !== old) bitmap.write(step.field, value);
    if (value !== old || (isWrite(step) && hasGrown)) changes++;
  }
  if (changes > 0) db.changed(key, bitmap.event, changes);
  // The bitmap has grown even if every write failed, and replicas must follow.
  else if (hasGrown) db.changed(key, Event.Bookkeeping);
}

export const bitfield = command({
  syntax:
    'BITFIELD key [GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] <SET encoding offset value | INCRBY encoding offset increment> [GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] <SET encoding offset value | INCRBY encoding offset increment> ...]]',
  summary: 'Reads, sets and increments integers of any width inside a bitmap.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'RW access update variable_flags',
  findKeys: (args) => {
    const writes = args.range(2).some((word) => word.is('SET') || word.is('INCRBY'));
    return [{ index: 1, use: writes ? 'RW access update' : 'RO access' }];
  },
  run(client, args, compressed: Compressed) {
    const steps = readSteps(client.db, args);
    if (steps.some(isWrite)) writeFields(client, args.key(1), steps, compressed);
    else readFields(client, args.key(1), steps, compressed);
  },
});

export const bitfieldRo = command({
  syntax: 'BITFIELD_RO key [GET encoding offset [GET encoding offset ...]]',
  summary: 'Reads integers of any width inside a bitmap.',
  flags: Flag.ReadOnly | Flag.Fast,
  run(client, args, compressed: Compressed) {
    const steps = readSteps(client.db, args);
    if (steps.some(isWrite)) throw ONLY_GET;
    readFields(client, args.key(1), steps, compressed);
  },
});
