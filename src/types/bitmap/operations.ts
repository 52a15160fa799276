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

/** One bit of the result, from whether the first operand has it, and how many of all the operands do. */
export function isSetBy(
  operation: BitOperation,
  isInFirst: boolean,
  count: number,
  operands: number,
): boolean {
  switch (operation) {
    case BitOperation.And:
      return count === operands;
    case BitOperation.Or:
      return count > 0;
    case BitOperation.Xor:
      return count % 2 === 1;
    case BitOperation.Not:
      return count === 0;
    case BitOperation.Diff:
      return isInFirst && count === 1;
    case BitOperation.Diff1:
      return !isInFirst && count > 0;
    case BitOperation.AndOr:
      return isInFirst && count > 1;
    case BitOperation.One:
      return count === 1;
  }
}
