// JSONPath as Redis 8.10 has it. A legacy path is rewritten as one first.

import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { JsonNode } from '../stored/node';
import { FUNCTIONS } from './functions';
import type { Path, Selector, Step, Term, Test } from './syntax';
import { Tokens } from './tokens';

const MAX_PATH_BYTES = 1024 * 1024;
const TOO_LONG = new ReplyError('ERR JSON path is too long');
/** A chain of them is evaluated by recursion. */
const MAX_CALLS = 512;
const TOO_MANY_CALLS = new ReplyError(
  `ERR JSON path has more than ${MAX_CALLS} functions and arithmetic operators`,
);

const STARTS_JSONPATH = /^(?:(?:[-+] *)?(?:\$(?:$|[.[~])|\()|[a-z_]\w* *\()/i;
const LEGACY_NAME = /[-\w`~+#%$^/:]+/y;
/** A tilde at the end of a name is the operator. */
const NAME = /[-\w`~+#%$^/:]*[-\w`+#%$^/:]|~+/y;
const CALLED_NAME = /[a-z]\w*(?= *\()/iy;
const POSITIVE = /[1-9]\d*/y;
const RELATION = /[=!<>]=|=~|[<>]|(?:n?in|subsetof|anyof|noneof|size(?:of)?|empty)\b/y;
/** From the loosest. */
const OPERATORS = [/[-+]/y, /[*/%]/y];
const SIGN = /\+|-(?!\d)/y;

const AFTER_DOT = "<string>, '*'";
const IN_BRACKETS = "'<string>[,<string>,...]', '<number>', ['start:end:steps'], '*'";
const TERMS = 'decimal, from_current, from_root, boolean_true, boolean_false, null';

const ALL: Selector = { kind: 'all' };
const ROOT: Path = { steps: [], projection: undefined, isSingleValued: true };

export function isLegacy(text: string): boolean {
  return !(text[0] === '$' && (text.length === 1 || text[1] === '.')) && !STARTS_JSONPATH.test(text);
}

export function asJsonPath(text: string): string {
  if (!isLegacy(text)) return text;
  if (text === '.') return '$';
  return text[0] === '.' ? `$${text}` : `$.${text}`;
}

/** Takes a byte string in either syntax. Throws a `ReplyError` if it is not well formed. */
export function compilePath(text: string): Path {
  if (text === '$' || text === '.') return ROOT;
  if (text.length > MAX_PATH_BYTES) throw TOO_LONG;
  return new PathParser(asJsonPath(text), isLegacy(text)).path();
}

function selectsOne({ selector, isRecursive }: Step): boolean {
  if (isRecursive) return false;
  return selector.kind === 'names'
    ? selector.names.length === 1
    : selector.kind === 'indexes' && selector.indexes.length === 1;
}

class PathParser extends Tokens {
  private calls = 0;

  constructor(
    text: string,
    private readonly isLegacy: boolean,
  ) {
    super(text);
  }

  path(): Path {
    // Most paths are no more than this.
    let term: Term | undefined = this.accept('$') ? this.query('$') : undefined;
    if (!this.isLegacy && (!term || this.peek() !== undefined)) {
      this.at = 0;
      term = this.asTerm(this.arithmetic(0));
    }
    if (!term || this.peek() !== undefined) throw this.failure("EOI, '..'");
    if (term.kind !== 'query' || term.from !== '$')
      return { steps: [], projection: term, isSingleValued: false };
    return { steps: term.steps, projection: undefined, isSingleValued: term.steps.every(selectsOne) };
  }

  private query(from: '$' | '@'): Term {
    const steps: Step[] = [];
    // The first step needs no dot.
    const bare = /[\w*]/.test(this.text[this.at] ?? '') ? this.dotted() : undefined;
    if (bare) steps.push({ selector: bare, isRecursive: false });
    for (let step = this.step(); step; step = this.step()) steps.push(step);
    return { kind: 'query', from, steps };
  }

  private step(): Step | undefined {
    const next = this.peek();
    if (next !== '.' && next !== '[') return undefined;
    const start = this.at;
    const isRecursive = this.skip('..');
    if (!isRecursive) this.skip('.');
    const selector = this.accept('[') ? this.bracketed() : this.required(this.dotted(), AFTER_DOT);
    if (selector.kind !== 'names' || isRecursive || this.peek() !== '(') return { selector, isRecursive };
    // That was the name of a function.
    this.at = start;
    return undefined;
  }

  private dotted(): Selector | undefined {
    if (this.accept('*')) return ALL;
    const name = this.take(this.isLegacy ? LEGACY_NAME : NAME);
    return name === undefined ? undefined : { kind: 'names', names: [`"${name}"`] };
  }

  /** After the opening bracket. */
  private bracketed(): Selector {
    let selector: Selector;
    const next = this.peek();
    if (this.accept('*')) selector = ALL;
    else if (this.accept('?')) selector = { kind: 'filter', test: this.nested(() => this.disjunction()) };
    else if (next === '"' || next === "'") selector = this.names();
    else selector = this.indexesOrSlice();
    this.expect(']');
    return selector;
  }

  private names(): Selector {
    const names: string[] = [];
    do names.push(this.required(this.string(), IN_BRACKETS));
    while (this.accept(','));
    return { kind: 'names', names };
  }

  private indexesOrSlice(): Selector {
    const first = this.integer();
    if (this.accept(':')) {
      const end = this.integer() ?? Infinity;
      const step = this.accept(':') ? Number(this.token(POSITIVE) ?? 1) : 1;
      return { kind: 'slice', start: first ?? 0, end, step };
    }
    const indexes = [this.required(first, IN_BRACKETS)];
    while (this.accept(',')) indexes.push(this.required(this.integer(), "'<number>'"));
    return { kind: 'indexes', indexes };
  }

  private disjunction(): Test {
    return this.series('or', '||', () => this.series('and', '&&', () => this.negation()));
  }

  private series(kind: 'and' | 'or', operator: string, read: () => Test): Test {
    const tests = [read()];
    while (this.accept(operator)) tests.push(read());
    return tests.length === 1 ? tests[0] : { kind, tests };
  }

  private negation(): Test {
    if (this.accept('!')) return { kind: 'not', test: this.nested(() => this.negation()) };
    const left = this.arithmetic(0);
    const name = this.token(RELATION);
    return name
      ? { kind: 'relation', name, left: this.asTerm(left), right: this.asTerm(this.arithmetic(0)) }
      : left;
  }

  /** This and those below give a test where they find one in parentheses, and nothing beside it. */
  private arithmetic(level: number): Test {
    if (level === OPERATORS.length) return this.signed();
    let left = this.arithmetic(level + 1);
    for (let name = this.token(OPERATORS[level]); name; name = this.token(OPERATORS[level]))
      left = this.call(name, [left, this.arithmetic(level + 1)]);
    return left;
  }

  private signed(): Test {
    const sign = this.token(SIGN);
    const operand = this.chain();
    return sign ? this.call(`unary${sign}`, [operand]) : operand;
  }

  private chain(): Test {
    let receiver = this.primary();
    if (this.accept('~')) return this.call('keys', [receiver]);
    while (this.accept('.')) {
      const name = this.required(this.token(CALLED_NAME), AFTER_DOT);
      receiver = this.call(name, [receiver, ...this.operandsOf(name)]);
    }
    return receiver;
  }

  private primary(): Test {
    if (this.accept('$')) return this.query('$');
    if (this.accept('@')) return this.query('@');
    if (this.accept('(')) {
      const inner = this.nested(() => this.disjunction());
      this.expect(')');
      return inner;
    }
    const name = this.token(CALLED_NAME);
    if (name) return this.call(name, this.operandsOf(name));
    return { kind: 'literal', value: JsonNode.of(Slice.of(this.required(this.literal(), TERMS))) };
  }

  private operandsOf(name: string): Test[] {
    if (!FUNCTIONS.has(name)) throw this.failure('the name of a function');
    this.expect('(');
    return this.listUpTo(')', () => this.arithmetic(0));
  }

  private call(name: string, operands: readonly Test[]): Term {
    if (++this.calls > MAX_CALLS) throw TOO_MANY_CALLS;
    return { kind: 'call', name, operands: operands.map((operand) => this.asTerm(operand)) };
  }

  private asTerm(test: Test): Term {
    if (test.kind === 'query' || test.kind === 'literal' || test.kind === 'call') return test;
    throw this.failure('and, or');
  }
}
