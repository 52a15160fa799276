import type { Slice } from '../../base/slice';

export enum BitOperation {
  And,
  Or,
  Xor,
  Not,
}

const WORD_BYTES = 4;

function apply(operation: BitOperation, result: number, operand: number): number {
  if (operation === BitOperation.And) return result & operand;
  if (operation === BitOperation.Or) return result | operand;
  return operation === BitOperation.Xor ? result ^ operand : ~operand;
}

function applyAll(operation: BitOperation, result: Slice, { block, start, length }: Slice): void {
  const { block: target, start: to } = result;
  let i = 0;
  for (; i + WORD_BYTES <= length; i += WORD_BYTES) {
    target.setInt32(
      to + i,
      apply(operation, target.getInt32(to + i, true), block.getInt32(start + i, true)),
      true,
    );
  }
  for (; i < length; i++)
    target.setUint8(to + i, apply(operation, target.getUint8(to + i), block.getUint8(start + i)));
  if (operation === BitOperation.And) target.bytes.fill(0, to + length, to + result.length);
}

/** `result` is zeroed and as long as the longest operand. Shorter operands count as padded with zeros. */
export function combine(operation: BitOperation, result: Slice, [first, ...others]: readonly Slice[]): void {
  if (operation === BitOperation.Not) applyAll(operation, result, first);
  else first.copyTo(result.block, result.start);
  for (const operand of others) applyAll(operation, result, operand);
}
