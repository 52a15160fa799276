import type {
  BinaryExpression,
  CallExpression,
  Expression,
  Identifier,
  IndexExpression,
  LogicalExpression,
  MemberExpression,
  StringCallExpression,
  TableCallExpression,
  TableConstructorExpression,
  UnaryExpression,
} from 'luaparse';
import { LuaTable } from '../table';
import type { LuaFunction, Value } from '../values';
import { endOf, isParenthesized, lastLine, stringValue } from './parse';
import { argumentsOf } from './scopes';
import { type Body, type Code, literal, NIL, reference } from './unit';

export type Call = CallExpression | TableCallExpression | StringCallExpression;

/** Expressions in a row: single values, then perhaps an array with all the results of the last. */
export interface List {
  readonly singles: string[];
  readonly rest?: string;
}

/** Calls of plain functions use JavaScript's stack and spend no fuel, so a tree of them has to be small. */
const MAX_PLAIN_CALLS = 32;

const EVENTS: Readonly<Record<string, string>> = {
  '+': '__add',
  '-': '__sub',
  '*': '__mul',
  '/': '__div',
  '%': '__mod',
  '^': '__pow',
};

export function isCall(node: Expression): node is Call {
  return node.type.endsWith('CallExpression');
}

export function spread({ singles, rest }: List): string[] {
  return rest ? [...singles, `...${rest}`] : singles;
}

export function arrayOf(list: List): string {
  return list.rest && list.singles.length === 0 ? list.rest : `[${spread(list).join(', ')}]`;
}

function text(value: string): Code {
  return { js: literal(value), type: 'string', isSimple: true };
}

function literalValue(node: Expression): string | number | undefined {
  if (node.type === 'StringLiteral') return stringValue(node);
  return node.type === 'NumericLiteral' ? Number(node.value) : undefined;
}

/** A field that no script can change: a library, or a function of one. */
function constantField(table: Value, name: string): Value {
  const value = table instanceof LuaTable && table.isReadOnly ? table.get(name) : undefined;
  return typeof value === 'function' || (value instanceof LuaTable && value.isReadOnly) ? value : undefined;
}

/** Lua's bytecode holds a constructor's sizes as four leading bits and an exponent, rounded up. */
function encodedSize(size: number): number {
  let [mantissa, exponent] = [size, 0];
  for (; mantissa >= 16; exponent++) mantissa = (mantissa + 1) >> 1;
  return mantissa << exponent;
}

export class Expressions {
  constructor(private readonly body: Body) {}

  /** The table that globals are in. */
  get globals(): string {
    const { unit } = this.body;
    return unit.constant(unit.globals);
  }

  value(node: Expression): Code {
    const { body } = this;
    switch (node.type) {
      case 'NilLiteral':
        return { js: `(${NIL})`, isSimple: true };
      case 'BooleanLiteral':
        return { js: node.value ? 'true' : 'false', type: 'boolean', isSimple: true };
      case 'NumericLiteral':
        return { js: `${Number(node.value)}`, type: 'number', isSimple: true };
      case 'StringLiteral':
        return text(stringValue(node));
      case 'VarargLiteral':
        return { js: 'varargs[0]' };
      case 'Identifier':
        return this.name(node);
      case 'FunctionDeclaration':
        return { js: body.unit.compileFunction(body.unit, node) };
      case 'TableConstructorExpression':
        return { js: this.table(node) };
      case 'UnaryExpression':
        return this.unary(node);
      case 'BinaryExpression':
        return this.binary(node);
      case 'LogicalExpression':
        return this.logical(node);
      case 'MemberExpression':
      case 'IndexExpression':
        return this.field(node);
      default:
        return { js: `first(${this.results(node)})` };
    }
  }

  /** The library or library function that an expression always gives, if there is one. */
  knownValue(node: Expression): Value {
    const { scopes, globals, lateGlobals } = this.body.unit;
    if (node.type === 'MemberExpression')
      return constantField(this.knownValue(node.base), node.identifier.name);
    if (node.type !== 'Identifier' || lateGlobals) return undefined;
    const variable = scopes.variables.get(node);
    return variable ? variable.known : constantField(globals, node.name);
  }

  /** A JavaScript boolean. */
  condition(node: Expression): string {
    if (node.type === 'LogicalExpression') {
      const operator = node.operator === 'and' ? '&&' : '||';
      return `(${this.condition(node.left)} ${operator} ${this.condition(node.right)})`;
    }
    const { js, type } = this.value(node);
    return type === 'boolean' ? js : `isTruthy(${js})`;
  }

  key(node: MemberExpression | IndexExpression): Code {
    return node.type === 'MemberExpression' ? text(node.identifier.name) : this.value(node.index);
  }

  /** `limit` is where a closing parenthesis no longer belongs to the last expression. */
  list(nodes: readonly Expression[], limit = Infinity): List {
    const last = nodes.at(-1);
    if (!last || !this.isMultiple(last, limit)) return { singles: nodes.map((node) => this.value(node).js) };
    const singles = nodes.slice(0, -1).map((node) => this.value(node).js);
    return { singles, rest: isCall(last) ? `all(${this.results(last)})` : 'varargs' };
  }

  isMultiple(node: Expression, limit = Infinity): boolean {
    return (
      (isCall(node) || node.type === 'VarargLiteral') && !isParenthesized(node, this.body.unit.text, limit)
    );
  }

  results(node: Call, ignoresResults = false): string {
    const { js, isLeaf } = this.call(node, ignoresResults);
    return isLeaf ? js : this.body.awaited(js);
  }

  /** Unless the callee is a leaf, the code may give a frame. */
  call(node: Call, ignoresResults = false): { js: string; isLeaf: boolean } {
    const { body } = this;
    const { base } = node;
    const site = body.site(lastLine(base), base);
    const args = (): List => this.list(argumentsOf(node), endOf(node) - 1);
    if (base.type === 'MemberExpression' && base.indexer === ':') {
      return body.withTemporaries(1, (self) => {
        const object = `${self} = ${this.value(base.base).js}`;
        const method = body.operator(
          'index',
          object,
          this.key(base).js,
          body.site(lastLine(base), base.base),
        );
        const { singles, rest } = args();
        const js = this.invoke(
          `machine.callable(${method}, ${site})`,
          { singles: [self, ...singles], rest },
          site,
        );
        return { js, isLeaf: false };
      });
    }
    const { js, known, early } = this.value(base);
    const plainCalls = this.plainCallsOf(node);
    if (plainCalls <= MAX_PLAIN_CALLS) {
      body.plainCalls += plainCalls;
      return { js: this.invoke(js, args(), site), isLeaf: true };
    }
    const callee =
      typeof known === 'function'
        ? this.orEarly(this.specialized(known, node, ignoresResults), early)
        : `machine.callable(${js}, ${site})`;
    return {
      js: this.invoke(callee, args(), site),
      isLeaf: !body.unit.isDynamic && body.unit.machine.leaves.has(known as LuaFunction),
    };
  }

  invoke(callee: string, { singles, rest }: List, site: string): string {
    const noted = (js: string): string => `ops.at(${site}, ${js})`;
    if (rest) return `${callee}(${spread({ singles, rest: `ops.spreadAt(${site}, ${rest})` }).join(', ')})`;
    if (singles.length === 0) return `${noted(callee)}()`;
    return `${callee}(${singles.with(-1, noted(singles[singles.length - 1])).join(', ')})`;
  }

  /** Infinity unless the callee is sure to be a plain function, and its arguments to take little of the stack. */
  private plainCallsOf(node: Call): number {
    const { scopes, isDynamic } = this.body.unit;
    const last = argumentsOf(node).at(-1);
    if (node.base.type !== 'Identifier' || isDynamic || (last && this.isMultiple(last))) return Infinity;
    return scopes.variables.get(node.base)?.closure?.plainCalls ?? Infinity;
  }

  private specialized(callee: LuaFunction, node: Call, ignoresResults: boolean): string {
    const { unit } = this.body;
    const specialize = unit.machine.specializers.get(callee);
    return unit.constant(
      specialize?.({ literals: argumentsOf(node).map(literalValue), ignoresResults }) ?? callee,
    );
  }

  private name(node: Identifier): Code {
    const { body } = this;
    const { scopes, globals, lateGlobals } = body.unit;
    const variable = scopes.variables.get(node);
    if (variable) return { js: reference(variable), isSimple: !variable.isBoxed, known: variable.known };
    const lookUp = (): string =>
      body.operator('index', this.globals, literal(node.name), body.site(lastLine(node)));
    return this.fixedField(lateGlobals?.table ?? globals, node.name, lookUp) ?? { js: lookUp() };
  }

  private field(node: MemberExpression | IndexExpression): Code {
    const { body } = this;
    const { js, known } = this.value(node.base);
    const lookUp = (): string =>
      body.operator('index', js, this.key(node).js, body.site(lastLine(node), node.base));
    const fixed =
      node.type === 'MemberExpression' ? this.fixedField(known, node.identifier.name, lookUp) : undefined;
    return fixed ?? { js: lookUp() };
  }

  /** The libraries are read-only, so `redis.call` can be looked up now, and so can the place of `KEYS`. */
  private fixedField(table: Value, name: string, lookUp: () => string): Code | undefined {
    const { unit } = this.body;
    if (!(table instanceof LuaTable) || !table.isReadOnly) return undefined;
    if (table.get(name) === undefined) return undefined;
    const early = unit.lateGlobals && lookUp();
    const known = constantField(table, name);
    if (known) return { js: this.orEarly(unit.constant(known), early), isSimple: !early, known, early };
    return { js: this.orEarly(`${unit.constant(table)}.valueAt(${table.positionOf(name)})`, early) };
  }

  private orEarly(js: string, early: string | undefined): string {
    const { unit } = this.body;
    return early ? `(${unit.constant(unit.lateGlobals)}.isInForce ? ${js} : ${early})` : js;
  }

  private table({ fields }: TableConstructorExpression): string {
    const { body } = this;
    const items = fields.filter((field) => field.type === 'TableValue');
    const last = fields.at(-1);
    const isOpen = last?.type === 'TableValue' && this.isMultiple(last.value);
    const itemCount = items.length - Number(isOpen);
    if (items.length === fields.length && encodedSize(itemCount) === itemCount) {
      return `new Table([${spread(this.list(items.map((item) => item.value))).join(', ')}])`;
    }
    return body.withTemporaries(1, (table) => {
      let index = 0;
      const steps = fields.map((field) => {
        if (isOpen && field === last)
          return `ops.append(${table}, ${index}, ${arrayOf(this.list([field.value]))})`;
        if (field.type === 'TableValue') return `${table}.array[${index++}] = ${this.value(field.value).js}`;
        if (field.type === 'TableKeyString')
          return `${table}.set(${literal(field.key.name)}, ${this.value(field.value).js})`;
        const [key, value] = [this.value(field.key).js, this.value(field.value).js];
        return `${table}.set(${key}, ops.at(${body.site(lastLine(field))}, ${value}))`;
      });
      const sizes = `${encodedSize(itemCount)}, ${encodedSize(fields.length - items.length)}`;
      return `(${table} = Table.sized(${sizes}), ${steps.join(', ')}, ${table})`;
    });
  }

  private unary(node: UnaryExpression): Code {
    const { body } = this;
    const { operator, argument } = node;
    if (operator === 'not') return { js: `(!${this.condition(argument)})`, type: 'boolean' };
    const site = (): string => body.site(lastLine(node), argument);
    if (operator === '#') return { js: `ops.length(${this.value(argument).js}, ${site()})`, type: 'number' };
    return this.numeric(
      [argument],
      'number',
      ([a]) => `-${a}`,
      ([a]) => body.operator('arithmetic', '"__unm"', 'arithmetic.__unm', a, a, site()),
    );
  }

  private binary(node: BinaryExpression): Code {
    const { body } = this;
    const { operator, left, right } = node;
    const site = (): string => body.site(lastLine(node), left, right);
    switch (operator) {
      case '..': {
        const js = body.operator('concat', this.value(left).js, this.value(right).js, site());
        return { js, type: body.unit.isDynamic ? undefined : 'string' };
      }
      case '==':
      case '~=': {
        const [a, b] = [this.value(left), this.value(right)];
        const isRaw = !body.unit.isDynamic || a.type || b.type || right.type === 'NilLiteral';
        const js = isRaw ? `(${a.js} === ${b.js})` : body.operator('equal', a.js, b.js, site());
        return { js: operator === '==' ? js : `(!${js})`, type: 'boolean' };
      }
      case '<':
      case '<=':
      case '>':
      case '>=': {
        const name = operator.endsWith('=') ? 'lessOrEqual' : 'less';
        const slow = (operands: string[]): string =>
          body.operator(name, ...(operator.startsWith('<') ? operands : operands.toReversed()), site());
        return this.numeric([left, right], 'boolean', ([a, b]) => `${a} ${operator} ${b}`, slow);
      }
      default: {
        const event = EVENTS[operator];
        const fast = ([a, b]: string[]): string =>
          '%^'.includes(operator) ? `arithmetic.${event}(${a}, ${b})` : `${a} ${operator} ${b}`;
        return this.numeric([left, right], 'number', fast, ([a, b]) =>
          body.operator('arithmetic', literal(event), `arithmetic.${event}`, a, b, site()),
        );
      }
    }
  }

  /** An operation that is done in line when its operands are numbers. */
  private numeric(
    nodes: readonly Expression[],
    type: 'number' | 'boolean',
    fast: (operands: string[]) => string,
    slow: (operands: string[]) => string,
  ): Code {
    const { body } = this;
    // The first operand is worked out before any temporary is filled, so a long chain needs no more of them.
    const head = this.value(nodes[0]);
    return body.withTemporaries(nodes.length, (...temporaries) => {
      const codes = [head, ...nodes.slice(1).map((node) => this.value(node))];
      if (codes.every((code) => code.type === 'number'))
        return { js: `(${fast(codes.map(({ js }) => js))})`, type };
      const operands = codes.map(({ js, isSimple }, i) => (isSimple ? js : temporaries[i]));
      const stores = codes.flatMap(({ js, isSimple }, i) => (isSimple ? [] : `${operands[i]} = ${js}, `));
      const tests = codes.flatMap((code, i) =>
        code.type === 'number' ? [] : `typeof ${operands[i]} === "number"`,
      );
      const js = `(${stores.join('')}${tests.join(' && ')} ? ${fast(operands)} : ${slow(operands)})`;
      return { js, type: body.unit.isDynamic && type === 'number' ? undefined : type };
    });
  }

  private logical({ operator, left, right }: LogicalExpression): Code {
    const [a, b] = [this.value(left), this.value(right)];
    const type = a.type === b.type ? a.type : undefined;
    if (a.type === 'boolean') return { js: `(${a.js} ${operator === 'and' ? '&&' : '||'} ${b.js})`, type };
    return this.body.withTemporaries(1, (kept) => {
      const [ifTrue, ifFalse] = operator === 'and' ? [b.js, kept] : [kept, b.js];
      return { js: `(isTruthy(${kept} = ${a.js}) ? ${ifTrue} : ${ifFalse})`, type };
    });
  }
}
