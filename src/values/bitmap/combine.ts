import type { Slice } from '../../base/slice';

export enum BitOperation {
  And,
  Or,
  Xor,
  Not,
}

const WORD_BYTES = 8;
/** Shorter strings are not worth a view of their words. */
const MIN_WORDWISE_BYTES = 256;

/** Undefined unless the bytes start on a word, as those of every long string do. */
function wordsOf({ block, start }: Slice, length: number): BigInt64Array | undefined {
  const offset = block.byteOffset + start;
  return offset % WORD_BYTES === 0
    ? new BigInt64Array(block.buffer, offset, Math.floor(length / WORD_BYTES))
    : undefined;
}

// V8 compiles these loops to plain 64-bit instructions, with no bigint made. By `BitOperation`.
const WORDWISE: readonly ((result: BigInt64Array, operand: BigInt64Array, words: number) => void)[] = [
  (result, operand, words) => {
    for (let i = 0; i < words; i++) result[i] &= operand[i];
  },
  (result, operand, words) => {
    for (let i = 0; i < words; i++) result[i] |= operand[i];
  },
  (result, operand, words) => {
    for (let i = 0; i < words; i++) result[i] ^= operand[i];
  },
  (result, operand, words) => {
    for (let i = 0; i < words; i++) result[i] = operand[i] ^ -1n;
  },
];

/** Returns how many bytes that covered. */
function applyToWords(operation: BitOperation, result: Slice, operand: Slice): number {
  if (operand.length < MIN_WORDWISE_BYTES) return 0;
  const [resultWords, operandWords] = [wordsOf(result, operand.length), wordsOf(operand, operand.length)];
  if (!resultWords || !operandWords) return 0;
  WORDWISE[operation](resultWords, operandWords, resultWords.length);
  return resultWords.byteLength;
}

function applyToByte(operation: BitOperation, result: number, operand: number): number {
  if (operation === BitOperation.And) return result & operand;
  if (operation === BitOperation.Or) return result | operand;
  return operation === BitOperation.Xor ? result ^ operand : ~operand;
}

function applyAll(operation: BitOperation, result: Slice, operand: Slice): void {
  const { block, start, length } = result;
  for (let i = applyToWords(operation, result, operand); i < operand.length; i++) {
    block.setUint8(start + i, applyToByte(operation, result.byteAt(i), operand.byteAt(i)));
  }
  if (operation === BitOperation.And) block.bytes.fill(0, start + operand.length, start + length);
}

/** `result` is zeroed and as long as the longest operand. Shorter operands count as padded with zeros. */
export function combine(operation: BitOperation, result: Slice, [first, ...others]: readonly Slice[]): void {
  if (operation === BitOperation.Not) applyAll(operation, result, first);
  else first.copyTo(result.block, result.start);
  for (const operand of others) applyAll(operation, result, operand);
}
