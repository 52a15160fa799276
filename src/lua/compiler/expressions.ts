import { EVENTS } from '../operators';
import {
  type Binary,
  type Call,
  type Constant,
  constantOf,
  type Expression,
  type Global,
  type Index,
  isMultiple,
  type Unary,
} from '../parser/tree';
import { LuaTable } from '../table';
import type { LuaFunction, Value } from '../values';
import { compileConstructor } from './constructors';
import { registerOf } from './registers';
import { type Body, type Code, type List, literal, NIL, reference } from './unit';

/** Calls of plain functions use JavaScript's stack and spend no fuel, so a tree of them has to be small. */
const MAX_PLAIN_CALLS = 32;
/** `a + b + c` and `a.b.c` are flat in Lua, however long. Their code nests, so it is cut into steps of this many links. */
const MAX_LINKS = 32;

function constant(value: Constant['value']): Code {
  if (value === undefined) return { js: `(${NIL})`, isSimple: true };
  if (typeof value === 'string') return { js: literal(value), type: 'string', isSimple: true };
  if (typeof value === 'boolean') return { js: `${value}`, type: 'boolean', isSimple: true };
  const js = value < 0 || Object.is(value, -0) ? `(-${-value})` : `${value}`;
  return { js, type: 'number', isSimple: true };
}

function literalWord(node: Expression): string | number | undefined {
  const value = constantOf(node);
  return typeof value === 'boolean' ? undefined : value;
}

export class Expressions {
  /** The ends of a chain's steps, once they are in a temporary. */
  private readonly finished = new Map<Expression, Code>();

  constructor(private readonly body: Body) {}

  /** The table that globals are in. */
  get globals(): string {
    const { unit } = this.body;
    return unit.constant(unit.globals);
  }

  value(node: Expression): Code {
    const cuts = this.cutsOf(node);
    if (cuts.length === 0) return this.finished.get(node) ?? this.link(node);
    return this.body.withTemporaries(1, (held) => {
      const steps = cuts.reverse().map((cut) => {
        const { js, type } = this.link(cut);
        this.finished.set(cut, { js: held, type });
        return `${held} = ${js}, `;
      });
      const { js, type } = this.link(node);
      return { js: `(${steps.join('')}${js})`, type };
    });
  }

  /** A JavaScript boolean. */
  condition(node: Expression): string {
    if (node.kind === 'parentheses') return this.condition(node.inner);
    if (node.kind === 'logical' && this.cutsOf(node).length === 0) {
      const operator = node.operator === 'and' ? '&&' : '||';
      return `(${this.condition(node.left)} ${operator} ${this.condition(node.right)})`;
    }
    const { js, type } = this.value(node);
    return type === 'boolean' ? js : `isTruthy(${js})`;
  }

  list(nodes: readonly Expression[]): List {
    const last = nodes.at(-1);
    if (!last || !isMultiple(last)) return { singles: nodes.map((node) => this.value(node)) };
    const singles = nodes.slice(0, -1).map((node) => this.value(node));
    return { singles, rest: last.kind === 'call' ? `all(${this.results(last)})` : 'varargs' };
  }

  /** For the operands of one of Lua's instructions. `build` must use each once, in their order. */
  withOperands(nodes: readonly Expression[], build: (...operands: Code[]) => Code): Code {
    const { body } = this;
    const registers = nodes.map((node) => registerOf(node, body.scope));
    if (!registers.slice(0, -1).some(Boolean)) return build(...nodes.map((node) => this.value(node)));
    return body.withTemporaries(nodes.length, (...temporaries) => {
      const stores = nodes.map((node, i) => `${temporaries[i]} = ${this.value(node).js}, `);
      const operands = registers.map((it, i) => ({ js: it ? reference(it) : temporaries[i] }));
      const { js, type } = build(...operands);
      return { js: `(${stores.join('')}${js})`, type };
    });
  }

  results(node: Call, ignoresResults = false): string {
    const { js, isLeaf } = this.call(node, ignoresResults);
    return isLeaf ? js : this.body.awaited(js);
  }

  /** Unless the callee is a leaf, the code may give a frame. */
  call(node: Call, ignoresResults = false): { js: string; isLeaf: boolean } {
    const { body } = this;
    if (node.method) return { js: this.methodCall(node, node.method), isLeaf: false };
    const site = body.site(node.line, node.left);
    const { js, known, early } = this.value(node.left);
    const plainCalls = this.plainCallsOf(node);
    if (plainCalls <= MAX_PLAIN_CALLS) {
      body.plainCalls += plainCalls;
      return { js: this.invoke(js, this.list(node.args), site), isLeaf: true };
    }
    const callee =
      typeof known === 'function'
        ? body.unit.orEarly(this.specialized(known, node, ignoresResults), early)
        : `machine.callable(${js}, ${site})`;
    return {
      js: this.invoke(callee, this.list(node.args), site),
      isLeaf: !body.unit.isDynamic && body.unit.machine.leaves.has(known as LuaFunction),
    };
  }

  invoke(callee: string, { singles, rest }: List, site: string): string {
    const args = singles.map(({ js }) => js);
    if (rest) args.push(`...ops.spreadAt(${site}, ${rest})`);
    else if (args.length === 0) return `ops.at(${site}, ${callee})()`;
    else args.push(`ops.at(${site}, ${args.pop()})`);
    return `${callee}(${args.join(', ')})`;
  }

  /** Where to cut the chain that ends in this node, from its end to its start. */
  private cutsOf(node: Expression): Expression[] {
    const cuts: Expression[] = [];
    for (let links = 0, at = node; 'left' in at && !this.finished.has(at); at = at.left, links++)
      if (links > 0 && links % MAX_LINKS === 0) cuts.push(at);
    return cuts;
  }

  private link(node: Expression): Code {
    const { body } = this;
    body.size++;
    switch (node.kind) {
      case 'constant':
        return constant(node.value);
      case 'local':
        return { js: reference(node.variable), isSimple: !node.variable.isBoxed, known: node.variable.known };
      case 'global':
        return this.global(node);
      case 'index':
        return this.index(node);
      case 'call':
        return { js: `first(${this.results(node)})` };
      case 'binary':
        return this.binary(node);
      case 'logical':
        return this.logical(node);
      case 'unary':
        return this.unary(node);
      case 'parentheses':
        return this.value(node.inner);
      case 'constructor':
        return { js: compileConstructor(body, this, node) };
      case 'closure':
        return { js: body.unit.compileClosure(body.unit, node) };
      case 'varargs':
        return { js: 'varargs[0]' };
    }
  }

  private methodCall({ left, args, line }: Call, method: NonNullable<Call['method']>): string {
    const { body } = this;
    const site = body.namedSite(line, { kind: 'method', name: method.name });
    return body.withTemporaries(1, (self) => {
      const object = `${self} = ${this.value(left).js}`;
      const callee = body.operator('index', object, literal(method.name), body.site(method.line, left));
      const { singles, rest } = this.list(args);
      return this.invoke(
        `machine.callable(${callee}, ${site})`,
        { singles: [{ js: self }, ...singles], rest },
        site,
      );
    });
  }

  /** Infinity unless the callee is sure to be a plain function, and its arguments to take little of the stack. */
  private plainCallsOf({ left, args }: Call): number {
    const last = args.at(-1);
    if (left.kind !== 'local' || this.body.unit.isDynamic || (last && isMultiple(last))) return Infinity;
    return left.variable.closure?.plainCalls ?? Infinity;
  }

  private specialized(callee: LuaFunction, { args }: Call, ignoresResults: boolean): string {
    const { unit } = this.body;
    const specialize = unit.machine.specializers.get(callee);
    return unit.constant(specialize?.({ literals: args.map(literalWord), ignoresResults }) ?? callee);
  }

  private global({ name, line }: Global): Code {
    const { body } = this;
    const { globals, lateGlobals } = body.unit;
    const lookUp = (): string => body.operator('index', this.globals, literal(name), body.site(line));
    return this.fixedField(lateGlobals?.table ?? globals, name, lookUp) ?? { js: lookUp() };
  }

  private index({ left, key, line }: Index): Code {
    const { body } = this;
    return this.withOperands([left, key], (table, field) => {
      const lookUp = (): string => body.operator('index', table.js, field.js, body.site(line, left));
      return this.fixedField(table.known, constantOf(key), lookUp) ?? { js: lookUp() };
    });
  }

  /** The libraries are read-only, so `redis.call` can be looked up now, and so can the place of `KEYS`. */
  private fixedField(table: Value, name: Value, lookUp: () => string): Code | undefined {
    const { unit } = this.body;
    if (!(table instanceof LuaTable) || !table.isReadOnly) return undefined;
    const value = table.get(name);
    if (value === undefined) return undefined;
    const early = unit.lateGlobals && lookUp();
    if (typeof value === 'function' || (value instanceof LuaTable && value.isReadOnly))
      return { js: unit.orEarly(unit.constant(value), early), isSimple: !early, known: value, early };
    return { js: unit.orEarly(`${unit.constant(table)}.valueAt(${table.positionOf(name)})`, early) };
  }

  private unary({ operator, operand, line }: Unary): Code {
    const { body } = this;
    if (operator === 'not') return { js: `(!${this.condition(operand)})`, type: 'boolean' };
    const site = (): string => body.site(line, operand);
    if (operator === '#') return { js: `ops.length(${this.value(operand).js}, ${site()})`, type: 'number' };
    return this.numeric(
      [operand],
      'number',
      ([a]) => `-${a}`,
      ([a]) => body.operator('arithmetic', '"__unm"', 'arithmetic.__unm', a, a, site()),
    );
  }

  private binary({ operator, left, right, line }: Binary): Code {
    const { body } = this;
    const site = (): string => body.site(line, left, right);
    switch (operator) {
      case '..': {
        const js = body.operator('concat', this.value(left).js, this.value(right).js, site());
        return { js, type: body.unit.isDynamic ? undefined : 'string' };
      }
      case '==':
      case '~=':
        return this.withOperands([left, right], (a, b) => {
          const isRaw = !body.unit.isDynamic || a.type || b.type || right.kind === 'constant';
          const js = isRaw ? `(${a.js} === ${b.js})` : body.operator('equal', a.js, b.js, site());
          return { js: operator === '==' ? js : `(!${js})`, type: 'boolean' };
        });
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
    const register = nodes.length > 1 ? registerOf(nodes[0], body.scope) : undefined;
    // The first operand is worked out before any temporary is filled, so a long chain needs no more of them.
    const head = this.value(nodes[0]);
    return body.withTemporaries(nodes.length, (...temporaries) => {
      const codes = [head, ...nodes.slice(1).map((node) => this.value(node))];
      if (codes.every((code) => code.type === 'number'))
        return { js: `(${fast(codes.map(({ js }) => js))})`, type };
      const operands = codes.map(({ js, isSimple }, i) => (isSimple ? js : temporaries[i]));
      const stores = codes.flatMap(({ js, isSimple }, i) => (isSimple ? [] : `${operands[i]} = ${js}, `));
      if (register) operands[0] = reference(register);
      const tests = codes.flatMap((code, i) =>
        code.type === 'number' ? [] : `typeof ${operands[i]} === "number"`,
      );
      const js = `(${stores.join('')}${tests.join(' && ')} ? ${fast(operands)} : ${slow(operands)})`;
      return { js, type: body.unit.isDynamic && type === 'number' ? undefined : type };
    });
  }

  private logical({ operator, left, right }: Binary): Code {
    const [a, b] = [this.value(left), this.value(right)];
    const type = a.type === b.type ? a.type : undefined;
    if (a.type === 'boolean') return { js: `(${a.js} ${operator === 'and' ? '&&' : '||'} ${b.js})`, type };
    return this.body.withTemporaries(1, (kept) => {
      const [ifTrue, ifFalse] = operator === 'and' ? [b.js, kept] : [kept, b.js];
      return { js: `(isTruthy(${kept} = ${a.js}) ? ${ifTrue} : ${ifFalse})`, type };
    });
  }
}
