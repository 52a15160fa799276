import { Slice } from '../../base/bytes/slice';

const SLOT_BITS = 11;
const SLOT_MASK = (1 << SLOT_BITS) - 1;
const WORD_BYTES = 4;
const CASE_BITS = 0x20202020;
const GOLDEN_RATIO = 0x9e3779b1;

interface Named<Value> {
  readonly name: string;
  readonly length: number;
  readonly head: number;
  readonly tail: number;
  /** Whether the head and the tail say everything: true of up to eight letters. */
  readonly isShort: boolean;
  readonly value: Value;
}

/** The first four bytes, or all if there are fewer, with letters in lower case. */
function headOf({ block, start, length }: Slice): number {
  if (length >= WORD_BYTES) return block.getInt32(start, true) | CASE_BITS;
  return (block.getUint8(start) << 16) | block.getUint16(start + length - 2, true) | CASE_BITS;
}

function tailOf({ block, start, length }: Slice): number {
  return length > WORD_BYTES ? block.getInt32(start + length - WORD_BYTES, true) | CASE_BITS : 0;
}

function slotOf(head: number, tail: number): number {
  return Math.imul(head ^ Math.imul(tail, 31), GOLDEN_RATIO) >>> (32 - SLOT_BITS);
}

/** A fixed set of upper-case names, found by their bytes in any letter case, a word at a time. */
export class NameTable<Value> {
  private readonly slots = new Array<Named<Value> | undefined>(1 << SLOT_BITS).fill(undefined);

  add(name: string, value: Value): void {
    const [head, tail] = [headOf(Slice.of(name)), tailOf(Slice.of(name))];
    let slot = slotOf(head, tail);
    while (this.slots[slot]) slot = (slot + 1) & SLOT_MASK;
    this.slots[slot] = { name, length: name.length, head, tail, isShort: /^[A-Z]{2,8}$/.test(name), value };
  }

  find(bytes: Slice): Value | undefined {
    if (bytes.length < 2) return undefined;
    const head = headOf(bytes);
    const tail = tailOf(bytes);
    for (let slot = slotOf(head, tail); ; slot = (slot + 1) & SLOT_MASK) {
      const named = this.slots[slot];
      if (named === undefined) return undefined;
      const endsMatch = named.head === head && named.tail === tail && named.length === bytes.length;
      if (endsMatch && (named.isShort || bytes.is(named.name))) return named.value;
    }
  }
}
