// Arrays of narrow floats, which JSON.SET's FPHA asks for. Their elements are kept as the text that Redis prints.

import { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { ELEMENTS, type ElementType } from '../../../vectors/elements';
import { CLOSE_BRACKET, isDigit, MINUS, OPEN_BRACKET, QUOTE } from './characters';
import { formatNumeric, readNumber } from './numbers';
import { endOfString, endOfValue } from './scanning';
import { TextBuffer } from './strings';

/** Enough for any float of 32 bits. */
const MAX_NARROW_DIGITS = 9;
const SCRATCH = Block.allocate(ELEMENTS.FLOAT64.bytes);

function rounded(value: number, type: ElementType): number {
  ELEMENTS[type].write(SCRATCH, 0, value);
  return value === 0 ? value : ELEMENTS[type].read(SCRATCH, 0);
}

/** For a value of the type: the fewest digits that give it again. Redis prints a whole 16-bit float in full. */
export function formatNarrow(value: number, type: ElementType): string {
  if (value === 0 || type === 'FLOAT64' || (type !== 'FLOAT32' && Number.isInteger(value)))
    return formatNumeric(value);
  for (let digits = 1; digits < MAX_NARROW_DIGITS; digits++) {
    const short = Number(value.toPrecision(digits));
    if (rounded(short, type) === value) return formatNumeric(short);
  }
  return formatNumeric(Number(value.toPrecision(MAX_NARROW_DIGITS)));
}

function holdsOnlyNumbers(block: Block, opening: number, limit: number): boolean {
  let at = opening;
  do {
    const first = block.getUint8(at + 1);
    if (first !== MINUS && !isDigit(first)) return false;
    at = endOfValue(block, at + 1, limit);
  } while (block.getUint8(at) !== CLOSE_BRACKET);
  return true;
}

/** Takes canonical text, and rounds the elements of each array that has nothing but numbers. */
export function withPrecision({ block, start, length }: Slice, type: ElementType): Slice {
  const out = new TextBuffer();
  const limit = start + length;
  let copiedTo = start;
  for (
    let at = start;
    at < limit;
    at = block.getUint8(at) === QUOTE ? endOfString(block, at, limit) : at + 1
  ) {
    if (block.getUint8(at) !== OPEN_BRACKET || !holdsOnlyNumbers(block, at, limit)) continue;
    for (; block.getUint8(at) !== CLOSE_BRACKET; at = copiedTo) {
      out.append(block, copiedTo, at + 1 - copiedTo);
      copiedTo = endOfValue(block, at + 1, limit);
      const value = rounded(readNumber(block, at + 1, copiedTo), type);
      if (!Number.isFinite(value)) throw new ReplyError(`value out of range for ${type.replace('LOAT', '')}`);
      out.text(formatNarrow(value, type));
    }
  }
  out.append(block, copiedTo, limit - copiedTo);
  return out.take();
}
