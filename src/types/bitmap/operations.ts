export enum BitOperation {
  And,
  Or,
  Xor,
  Not,
  /** In the first operand, and in no other. */
  Diff,
  /** In any other, and not in the first. */
  Diff1,
  /** In the first, and in any other. */
  AndOr,
  /** In exactly one. */
  One,
}

/** Whether it sets the first operand against the union of the others. */
export function singlesOutFirst(operation: BitOperation): boolean {
  return operation >= BitOperation.Diff && operation <= BitOperation.AndOr;
}
