import { ReplyError } from '../../../base/errors';
import { FUNCTIONS } from './functions/table';
import { ARITHMETIC, COMPARISONS } from './operators';
import type { Expression, Node, Operation } from './parser';
import { isTrue, type PlainValue, plain, toNumber, type Value } from './value';

const MAX_MATCHED_TERMS = 100;
/** Shorter strings cost too little to count. */
const COUNTED_BYTES = 128;
const MAX_FILTER_BYTES = 256 * 1024 * 1024;

const NOT_NUMERIC = new ReplyError('Could not convert value to a number');
const TOO_MUCH_TEXT = new ReplyError(`A filter may go through ${MAX_FILTER_BYTES} bytes of one document`);

/** What an expression sees of its rows, whatever they are. */
export interface Scope<Row> {
  /** How to read the property. It is asked before any row is read, and may refuse the name. */
  property(name: string): (row: Row) => Value | undefined;
  /** How to list the query's terms that a row matched. */
  matchedTerms?(): (row: Row) => readonly string[];
  /** Hears of each long string that is read or made, and may end the work by throwing. */
  spend(bytes: number): void;
}

/** Throws a `ReplyError` for a property that is missing, or an operand of the wrong type. */
export type Evaluator<Row, Result = Value> = (row: Row) => Result;

/** Joins closures into the shape of the tree: no text ever becomes code. */
export function bindExpression<Row>({ root }: Expression, scope: Scope<Row>): Evaluator<Row> {
  return bind(root, scope);
}

/** FT.CREATE's FILTER: a document for which the expression fails does not pass. */
export function bindFilter<Row>(
  { root }: Expression,
  property: Scope<Row>['property'],
): (row: Row) => boolean {
  let spent = 0;
  const spend = (bytes: number): void => {
    spent += bytes;
    if (spent > MAX_FILTER_BYTES) throw TOO_MUCH_TEXT;
  };
  const evaluate = bindPlain(root, { property, spend });
  return (row) => {
    spent = 0;
    try {
      return isTrue(evaluate(row));
    } catch (error) {
      if (error instanceof ReplyError) return false;
      throw error;
    }
  };
}

function bind<Row>(node: Node, scope: Scope<Row>): Evaluator<Row> {
  switch (node.kind) {
    case 'literal':
      return () => node.value;
    case 'property':
      return bindProperty(node.name, scope);
    case 'operator':
      return bindOperator(node, scope);
    case 'function':
      return bindFunction(node, scope);
  }
}

/** For an operand, which is worked on and not just passed along. */
function bindPlain<Row>(node: Node, scope: Scope<Row>): Evaluator<Row, PlainValue> {
  if (node.kind === 'literal') return () => node.value;
  if (node.kind === 'operator') return bindOperator(node, scope);
  const evaluate = bind(node, scope);
  return (row) => {
    const value = plain(evaluate(row));
    if (typeof value === 'string' && value.length >= COUNTED_BYTES) scope.spend(value.length);
    return value;
  };
}

function bindProperty<Row>(name: string, scope: Scope<Row>): Evaluator<Row> {
  const read = scope.property(name);
  const missing = new ReplyError(
    `Could not find the value for a parameter name, consider using EXISTS if applicable for ${name}`,
  );
  return (row) => {
    const value = read(row);
    if (value === undefined) throw missing;
    return value;
  };
}

function bindOperator<Row>({ name, operands }: Operation, scope: Scope<Row>): Evaluator<Row, number> {
  const left = bindPlain(operands[0], scope);
  if (name === '!') return (row) => Number(!isTrue(left(row)));
  const right = bindPlain(operands[1], scope);
  const compare = COMPARISONS.get(name);
  if (compare) return (row) => Number(compare(left(row), right(row)));
  const compute = ARITHMETIC.get(name);
  if (compute) {
    return (row) => {
      const first = toNumber(left(row));
      const second = toNumber(right(row));
      if (first === undefined || second === undefined) throw NOT_NUMERIC;
      return compute(first, second);
    };
  }
  if (name === '&&') return (row) => Number(isTrue(left(row)) && isTrue(right(row)));
  return (row) => Number(isTrue(left(row)) || isTrue(right(row)));
}

function bindFunction<Row>({ name, operands }: Operation, scope: Scope<Row>): Evaluator<Row> {
  const builtIn = FUNCTIONS.get(name);
  if (builtIn) {
    const evaluators = operands.map((operand) => bindPlain(operand, scope));
    return (row) => builtIn.call(evaluators.map((evaluate) => evaluate(row)));
  }
  if (name === 'case') return bindCase(operands, scope);
  return name === 'exists' ? bindExists(operands[0], scope) : bindMatchedTerms(operands[0], scope);
}

function bindCase<Row>([condition, ...branches]: readonly Node[], scope: Scope<Row>): Evaluator<Row> {
  const test = bindPlain(condition, scope);
  const [whenTrue, whenFalse] = branches.map((branch) => bind(branch, scope));
  return (row) => (isTrue(test(row)) ? whenTrue(row) : whenFalse(row));
}

/** A property that holds null exists. */
function bindExists<Row>(operand: Node, scope: Scope<Row>): Evaluator<Row> {
  const read = operand.kind === 'property' ? scope.property(operand.name) : bind(operand, scope);
  return (row) => Number(read(row) !== undefined);
}

function bindMatchedTerms<Row>(operand: Node | undefined, scope: Scope<Row>): Evaluator<Row> {
  const termsOf = scope.matchedTerms?.();
  const limitOf = operand && bindPlain(operand, scope);
  return (row) => {
    const limit = toNumber(limitOf?.(row)) ?? 0;
    const terms = termsOf?.(row) ?? [];
    if (terms.length === 0) return null;
    return terms.slice(0, limit >= 1 && limit <= MAX_MATCHED_TERMS ? limit : MAX_MATCHED_TERMS);
  };
}
