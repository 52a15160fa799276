import { ReplyError } from '../../../base/errors';
import { arityOf } from './functions/table';
import { ARITHMETIC, COMPARISONS } from './operators';
import { Tokens, unquote } from './tokens';

export const MAX_EXPRESSION_BYTES: number = 256 * 1024;
/** Each operator of a chain such as `a || b || c` is a level. */
export const MAX_EXPRESSION_DEPTH = 1024;

export type Node =
  | { readonly kind: 'literal'; readonly value: null | number | string }
  | { readonly kind: 'property'; readonly name: string }
  | Operation;

/** The name of a function is in lower case. */
export interface Operation {
  readonly kind: 'operator' | 'function';
  readonly name: string;
  readonly operands: readonly Node[];
  readonly depth: number;
}

export interface Expression {
  readonly source: string;
  readonly root: Node;
  /** The names that it reads, without their `@`, in the order in which they first appear. */
  readonly properties: readonly string[];
}

enum Precedence {
  Any,
  Or,
  And,
  Comparison,
  Sum,
  Product,
  Power,
}

const PRECEDENCES = new Map<string, Precedence>([
  ['||', Precedence.Or],
  ['&&', Precedence.And],
  ...[...COMPARISONS.keys()].map((operator) => [operator, Precedence.Comparison] as const),
  ['+', Precedence.Sum],
  ['-', Precedence.Sum],
  ['*', Precedence.Product],
  ['/', Precedence.Product],
  ['%', Precedence.Product],
  ['^', Precedence.Power],
]);

const TOO_LONG = new ReplyError(`Expression is longer than ${MAX_EXPRESSION_BYTES} bytes`);
const TOO_DEEP = new ReplyError(`Expression is nested more than ${MAX_EXPRESSION_DEPTH} deep`);

/** Reads a byte string, or throws a `ReplyError`. */
export function parseExpression(source: string): Expression {
  if (source.length > MAX_EXPRESSION_BYTES) throw TOO_LONG;
  const tokens = new Tokens(source);
  const parser = new Parser(tokens);
  const root = parser.expression(Precedence.Any);
  if (tokens.kind !== 'end') throw tokens.syntaxError();
  return { source, root, properties: [...parser.properties] };
}

function operation(kind: Operation['kind'], name: string, operands: readonly Node[]): Operation {
  const depth = 1 + operands.reduce((most, node) => Math.max(most, 'depth' in node ? node.depth : 0), 0);
  if (depth > MAX_EXPRESSION_DEPTH) throw TOO_DEEP;
  return { kind, name, operands, depth };
}

/** Arithmetic on two numbers is done at once. */
function binary(operator: string, left: Node, right: Node): Node {
  const compute = ARITHMETIC.get(operator);
  const [first, second] = [left, right].map((node) => node.kind === 'literal' && node.value);
  if (compute && typeof first === 'number' && typeof second === 'number')
    return { kind: 'literal', value: compute(first, second) };
  return operation('operator', operator, [left, right]);
}

/** Redis drops a double negation, so `!!x` is `x` and not 0 or 1. */
function negation(node: Node): Node {
  return node.kind === 'operator' && node.name === '!'
    ? node.operands[0]
    : operation('operator', '!', [node]);
}

class Parser {
  readonly properties: Set<string> = new Set();

  private depth = 0;

  constructor(private readonly tokens: Tokens) {}

  /** Reads as far as operators bind more tightly than `floor`. */
  expression(floor: Precedence): Node {
    const { tokens } = this;
    if (this.depth++ > MAX_EXPRESSION_DEPTH) throw TOO_DEEP;
    let node = this.operand();
    for (let level = this.nextLevel(); level > floor; level = this.nextLevel()) {
      const operator = tokens.advance();
      node = binary(operator, node, this.expression(level === Precedence.Power ? Precedence.Product : level));
      if (level === Precedence.Comparison && this.nextLevel() === level) throw tokens.syntaxError();
    }
    this.depth--;
    return node;
  }

  private nextLevel(): Precedence {
    return PRECEDENCES.get(this.tokens.text) ?? Precedence.Any;
  }

  private operand(): Node {
    const { tokens } = this;
    switch (tokens.kind) {
      case 'number':
        return { kind: 'literal', value: Number(tokens.advance().replace('inf', 'Infinity')) };
      case 'string':
        return { kind: 'literal', value: unquote(tokens.advance()) };
      case 'symbol':
        return this.symbol(tokens.advance());
      case 'property': {
        const name = tokens.advance().slice(1);
        this.properties.add(name);
        return { kind: 'property', name };
      }
    }
    if (tokens.accept('!')) return negation(this.expression(Precedence.And));
    tokens.expect('(');
    const inner = this.expression(Precedence.Any);
    tokens.expect(')');
    return inner;
  }

  private symbol(name: string): Node {
    const { tokens } = this;
    if (!tokens.accept('(')) {
      if (name === 'NULL') return { kind: 'literal', value: null };
      throw new ReplyError(`Unknown symbol '${name}'`);
    }
    const operands: Node[] = [];
    while (!tokens.accept(')')) {
      if (operands.length > 0) tokens.expect(',');
      operands.push(this.expression(Precedence.Any));
    }
    checkCall(name, operands.length);
    return operation('function', name.toLowerCase(), operands);
  }
}

function checkCall(name: string, count: number): void {
  const arity = arityOf(name.toLowerCase());
  if (!arity) throw new ReplyError(`Unknown function name '${name}'`);
  const [least, most] = arity;
  if (count >= least && count <= most) return;
  const expected = least === most ? least : `between ${least} and ${most}`;
  throw new ReplyError(`Function '${name}' expects ${expected} arguments, but got ${count}`);
}
