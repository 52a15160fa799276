import { ARITHMETIC, EVENTS } from '../operators';
import { type Lexer, NAME, NUMBER, STRING } from './lexer';
import type { Scopes } from './scopes';
import {
  type Call,
  type Closure,
  type Constant,
  constantOf,
  type Expression,
  type Field,
  type Index,
  type Target,
} from './tree';

export const MAX_LEVELS = 200;
export const TOO_DEEP = 'chunk has too many syntax levels';
/** A constructor's items wait in registers, and are stored this many at a time. */
export const ITEMS_PER_BATCH = 50;

const UNARY_PRIORITY = 7;
/** Binary operators, from those that bind least. The unary ones rank between the last two. */
const RANKS = ['or', 'and', '< > <= >= ~= ==', '..', '+ -', '* / %', 'not', '^'];
const PRIORITIES = new Map(
  RANKS.flatMap((rank, i) => (rank === 'not' ? [] : rank.split(' ').map((it) => [it, i + 1] as const))),
);

function constant(value: Constant['value']): Constant {
  return { kind: 'constant', value };
}

/** Arithmetic on numerals is done at once, unless it divides by zero or gives NaN. */
function fold(operator: string, left: Expression, right: Expression): Constant | undefined {
  const a = constantOf(left);
  const b = constantOf(right);
  if (typeof a !== 'number' || typeof b !== 'number' || !(operator in EVENTS)) return undefined;
  const value = ARITHMETIC[EVENTS[operator]](a, b);
  return Number.isNaN(value) || (operator === '/' && b === 0) ? undefined : constant(value);
}

export abstract class ExpressionParser {
  protected level = 0;
  // By first token. With tables in the place of switches, V8 does not inline the whole grammar into each of its
  // rules, which would take a new process several times as long as the parsing.
  private readonly suffixedRule = (): Expression => this.suffixed();
  private readonly operandRules = new Map<string, () => Expression>([
    [STRING, () => this.literal(this.lexer.value)],
    [NUMBER, () => this.literal(this.lexer.number)],
    ['nil', () => this.literal(undefined)],
    ['true', () => this.literal(true)],
    ['false', () => this.literal(false)],
    ['{', () => this.table()],
    ['not', () => this.unary('not')],
    ['-', () => this.unary('-')],
    ['#', () => this.unary('#')],
    ['...', () => this.varargs()],
    ['function', () => this.anonymousFunction()],
  ]);
  private readonly suffixRules = new Map<string, (left: Expression) => Expression>([
    ['.', (left) => this.field(left)],
    ['[', (left) => ({ kind: 'index', left, key: this.key(), line: this.lexer.lastLine })],
    [':', (left) => this.methodCall(left)],
    ['(', (left) => this.call(left, undefined)],
    ['{', (left) => this.call(left, undefined)],
    [STRING, (left) => this.call(left, undefined)],
  ]);

  constructor(
    protected readonly lexer: Lexer,
    protected readonly scopes: Scopes,
  ) {}

  /** From the parameters to the `end`. */
  protected abstract closure(line: number, hasSelf: boolean): Closure;

  protected enterLevel(): void {
    if (++this.level > MAX_LEVELS) this.lexer.object(TOO_DEEP);
  }

  /** Takes the operators that bind more than `limit`. `first` is its first name, if that has been read. */
  protected expression(limit = 0, first?: Expression): Expression {
    const { lexer } = this;
    this.enterLevel();
    let left = first ? this.suffixes(first) : this.operand();
    for (;;) {
      const operator = lexer.token;
      const priority = PRIORITIES.get(operator);
      if (priority === undefined || priority <= limit) break;
      lexer.advance();
      this.fetch(left);
      const right = this.expression(operator === '..' || operator === '^' ? priority - 1 : priority);
      const kind = operator === 'and' || operator === 'or' ? 'logical' : 'binary';
      left = fold(operator, left, right) ?? { kind, operator, left, right, line: lexer.lastLine };
    }
    this.level--;
    return left;
  }

  /** Leaves all but the last value pending. */
  protected list(): Expression[] {
    const values = [this.expression()];
    while (this.lexer.takes(',')) {
      this.hold(values[values.length - 1]);
      values.push(this.expression());
    }
    return values;
  }

  /** A name or an expression in parentheses, with all the fields and calls that follow it. */
  protected suffixed(): Expression {
    const { lexer } = this;
    const { token, line } = lexer;
    if (token === NAME) return this.suffixes(this.variable(lexer.expectName()));
    if (!lexer.takes('(')) throw lexer.mistake('unexpected symbol');
    const inner = this.expression();
    lexer.expectClosing(')', '(', line);
    return this.suffixes({ kind: 'parentheses', inner: this.fetch(inner) });
  }

  protected variable(name: string): Target {
    const variable = this.scopes.resolve(name);
    return variable ? { kind: 'local', variable } : { kind: 'global', name, line: this.lexer.lastLine };
  }

  /** From the dot or colon on. */
  protected field(left: Expression): Index {
    const { lexer } = this;
    lexer.advance();
    return { kind: 'index', left, key: constant(lexer.expectName()), line: lexer.lastLine };
  }

  /** Gives a value a register. */
  protected hold(node: Expression): void {
    this.fetch(node);
    this.scopes.hold();
  }

  /** Lua looks a field or a global up only once it has read on to what the value is for, which may be a later line. */
  private fetch(node: Expression): Expression {
    if (node.kind === 'index' || node.kind === 'global') node.line = this.lexer.lastLine;
    return node;
  }

  private operand(): Expression {
    return (this.operandRules.get(this.lexer.token) ?? this.suffixedRule)();
  }

  private anonymousFunction(): Closure {
    this.lexer.advance();
    return this.closure(this.lexer.line, false);
  }

  private literal(value: Constant['value']): Constant {
    this.lexer.advance();
    return constant(value);
  }

  private unary(operator: string): Expression {
    this.lexer.advance();
    const operand = this.expression(UNARY_PRIORITY);
    const value = constantOf(operand);
    if (operator === '-' && typeof value === 'number') return constant(-value);
    return { kind: 'unary', operator, operand, line: this.lexer.lastLine };
  }

  private varargs(): Expression {
    const { current } = this.scopes;
    if (!current.isVariadic) throw this.lexer.mistake("cannot use '...' outside a vararg function");
    current.usesVarargs = true;
    this.lexer.advance();
    return { kind: 'varargs' };
  }

  private suffixes(first: Expression): Expression {
    for (let left = first; ; ) {
      const rule = this.suffixRules.get(this.lexer.token);
      if (!rule) return left;
      left = rule(left);
    }
  }

  private methodCall(left: Expression): Call {
    const { lexer } = this;
    lexer.advance();
    const name = lexer.expectName();
    return this.call(this.fetch(left), { name, line: lexer.lastLine });
  }

  /** With its brackets. */
  private key(): Expression {
    this.lexer.advance();
    const key = this.expression();
    this.lexer.expect(']');
    return key;
  }

  private call(left: Expression, method: Call['method']): Call {
    const { lexer, scopes } = this;
    const { line } = lexer;
    const { pending } = scopes.current;
    scopes.hold();
    if (method) scopes.hold();
    const args = this.args(line);
    if (args.length > 0) this.hold(args[args.length - 1]);
    scopes.current.pending = pending;
    return { kind: 'call', left, method, args, line };
  }

  private args(line: number): Expression[] {
    const { lexer } = this;
    if (lexer.token === STRING || lexer.token === '{') return [this.operand()];
    if (lexer.token !== '(') throw lexer.mistake('function arguments expected');
    if (line !== lexer.lastLine) lexer.object(lexer.near('ambiguous syntax (function call x new statement)'));
    lexer.advance();
    const args = lexer.takes(')') ? [] : this.list();
    if (args.length > 0) lexer.expectClosing(')', '(', line);
    return args;
  }

  private table(): Expression {
    const { lexer, scopes } = this;
    const { line } = lexer;
    const { current } = scopes;
    const { pending } = current;
    const fields: Field[] = [];
    let item: Expression | undefined;
    scopes.hold();
    lexer.advance();
    while (lexer.token !== '}') {
      if (item) this.hold(item);
      if (current.pending > pending + ITEMS_PER_BATCH) current.pending = pending + 1;
      const field = this.tableField();
      fields.push(field);
      item = field.key ? undefined : field.value;
      if (!lexer.takes(',') && !lexer.takes(';')) break;
    }
    lexer.expectClosing('}', '{', line);
    if (item) this.hold(item);
    current.pending = pending;
    return { kind: 'constructor', fields };
  }

  private tableField(): Field {
    const { lexer } = this;
    let key: Expression | undefined;
    let first: Expression | undefined;
    if (lexer.token === '[') key = this.key();
    else if (lexer.token === NAME) {
      const name = lexer.expectName();
      // Lua has looked ahead for the `=`, and so counts the name to the line of what follows it.
      lexer.lastLine = lexer.line;
      if ((lexer.token as string) === '=') key = constant(name);
      else first = this.variable(name);
    }
    if (key) lexer.expect('=');
    return { key, value: this.expression(0, first), line: lexer.lastLine };
  }
}
