import type { Variable } from '../parser/scopes';
import {
  type Assignment,
  type Block,
  type Clause,
  type Closure,
  type Declaration,
  type Expression,
  type ForLoop,
  isMultiple,
  type Statement,
  type Target,
} from '../parser/tree';
import { Expressions } from './expressions';
import { registerOf } from './registers';
import { arrayOf, Body, type Code, literal, NIL, reference, type Unit } from './unit';

/** One round of a loop, or one call, spends a unit of fuel more for each this many expressions in its text. */
const SIZE_PER_FUEL = 32;
/** A function that spends more than this in one call is not plain, as nobody watches the fuel inside those. */
const MAX_PLAIN_FUEL = 200;

/** The table or the key of an assignment's target, which waits for the values. */
interface Place {
  js: string;
  /** The local that it will be read from then, unless it has been copied. */
  register: Variable | undefined;
}

function define({ id, isBoxed }: Variable, js: string): string {
  return isBoxed ? `const ${id} = { value: ${js} };` : `let ${id} = ${js};`;
}

/**
 * An expression that makes a closure. V8 compiles a `function` in parentheses at once, and any other at its first
 * call, when the script's time is already standing still.
 */
export function compileClosure(unit: Unit, { scope, body: statements }: Closure): string {
  const body = new Body(unit, scope);
  const block = new Statements(body).block(statements);
  const lines = [...prologue(body), block, 'return NO_VALUES;'].join('\n');
  const named = scope.parameters.map(({ id }) => id);
  const takesRest = scope.usesVarargs || scope.arg?.isUsed;
  const signature = `(${[...named, ...(takesRest ? ['...varargs'] : [])].join(', ')})`;
  if (!body.yields) {
    scope.plainCalls = body.plainCalls;
    return `(function ${signature} {\n${lines}\n})`;
  }
  const name = unit.newName('g');
  const upvalues = [...scope.upvalues].map(({ id }) => id);
  const args = `(${[...upvalues, ...named, ...(takesRest ? ['varargs'] : [])].join(', ')})`;
  unit.hoisted.push(`var ${name} = (function* ${args} {\n${lines}\n});`);
  return `(${signature} => ${name}${args})`;
}

function prologue(body: Body): string[] {
  const { scope, temporaryCount } = body;
  const lines = Array.from({ length: temporaryCount }, (_, i) => `let t${i};`);
  for (const { id, isBoxed } of scope.parameters) if (isBoxed) lines.push(`${id} = { value: ${id} };`);
  if (scope.arg?.isUsed) lines.push(define(scope.arg, scope.usesVarargs ? NIL : 'ops.pack(varargs)'));
  const fuel = Math.floor(body.size / SIZE_PER_FUEL);
  if (fuel > 0) lines.push(fuel > MAX_PLAIN_FUEL ? body.tick(fuel) : `machine.spend(${fuel});`);
  return lines;
}

class Statements {
  private readonly expressions: Expressions;

  constructor(private readonly body: Body) {
    this.expressions = new Expressions(body);
  }

  block(statements: Block): string {
    return statements.map((statement) => this.statement(statement)).join('\n');
  }

  private statement(node: Statement): string {
    const { expressions } = this;
    switch (node.kind) {
      case 'declaration':
        return this.declaration(node);
      case 'assignment':
        return this.assignment(node);
      case 'call':
        return `${expressions.results(node, true)};`;
      case 'return':
        return `return ${this.returned(node.values)};`;
      case 'if':
        return this.branches(node.clauses);
      case 'while':
        return this.loop('for (;;)', () => [this.breakIf('!', node.condition), this.block(node.body)]);
      case 'repeat':
        return this.loop('for (;;)', () => [this.block(node.body), this.breakIf('', node.condition)]);
      case 'do':
        return `{\n${this.block(node.body)}\n}`;
      case 'numeric-for':
        return this.numericFor(node);
      case 'generic-for':
        return this.genericFor(node);
      case 'break':
        return 'break;';
    }
  }

  private declaration({ variables, values }: Declaration): string {
    return this.distribute(values, variables.length, (i, { js, known, early }) => {
      const variable = variables[i];
      const value = values.at(i);
      if (!variable.isAssigned && !early) variable.known = known;
      if (!variable.isAssigned && value?.kind === 'closure') variable.closure = value.scope;
      return define(variable, js);
    });
  }

  /** Statements that hand a list's values to `count` takers, in order. */
  private distribute(
    nodes: readonly Expression[],
    count: number,
    take: (index: number, value: Code) => string,
  ): string {
    const { expressions } = this;
    const { singles, rest }: { singles: readonly Code[]; rest?: string } =
      nodes.length < count
        ? expressions.list(nodes)
        : { singles: nodes.map((node) => expressions.value(node)) };
    const lines = singles.map((value, i) => (i < count ? take(i, value) : `${value.js};`));
    return this.body.withTemporaries(rest ? 1 : 0, (values) => {
      if (rest) lines.push(`${values} = ${rest};`);
      for (let i = singles.length; i < count; i++)
        lines.push(take(i, { js: rest ? `${values}[${i - singles.length}]` : NIL }));
      return lines.join('\n');
    });
  }

  private assignment(node: Assignment): string {
    const { targets, values, line } = node;
    if (targets.length > 1 || values.length > 1) return this.multipleAssignment(node);
    const [target] = targets;
    const operands = target.kind === 'index' ? [target.left, target.key, ...values] : values;
    const { js } = this.expressions.withOperands(operands, (...codes) => ({
      js: this.store(
        target,
        codes.map(({ js }) => js),
        line,
      ),
    }));
    return `${js};`;
  }

  /** All is worked out before anything is stored, and the last target is stored first. */
  private multipleAssignment({ targets, values, line }: Assignment): string {
    const { unit, scope } = this.body;
    const lines: string[] = [];
    const hold = (js: string): Place => {
      const name = unit.newName('l');
      lines.push(`const ${name} = ${js};`);
      return { js: name, register: undefined };
    };
    const placeOf = (node: Expression): Place => {
      const copy = hold(this.expressions.value(node).js);
      const register = registerOf(node, scope);
      return register ? { js: reference(register), register } : copy;
    };
    const places: Place[][] = [];
    for (const target of targets) {
      // In `t[i], i = ...`, the first target keeps the `i` that it would lose.
      if (target.kind === 'local')
        for (const place of places.flat())
          if (place.register === target.variable) Object.assign(place, hold(place.js));
      places.push(target.kind === 'index' ? [placeOf(target.left), placeOf(target.key)] : []);
    }
    const names = targets.map(() => unit.newName('l'));
    lines.push(this.distribute(values, targets.length, (i, { js }) => `const ${names[i]} = ${js};`));
    const stores = targets.map((target, i) =>
      this.store(target, [...places[i].map(({ js }) => js), names[i]], line),
    );
    return `{\n${lines.join('\n')}\n${stores.reverse().join(';\n')};\n}`;
  }

  /** The operands are the value, after the table and the key if the target has them. */
  private store(target: Target, operands: string[], line: number): string {
    const { body } = this;
    if (target.kind === 'local') return `${reference(target.variable)} = ${operands[0]}`;
    if (target.kind === 'index') return body.operator('assign', ...operands, body.site(line, target.left));
    return body.operator(
      'assign',
      this.expressions.globals,
      literal(target.name),
      ...operands,
      body.site(line),
    );
  }

  private returned(nodes: readonly Expression[]): string {
    const { expressions } = this;
    if (nodes.length !== 1) return nodes.length === 0 ? 'NO_VALUES' : arrayOf(expressions.list(nodes));
    const [node] = nodes;
    if (!isMultiple(node)) return expressions.value(node).js;
    if (node.kind !== 'call') return 'varargs';
    // Only a generator calls unknown functions, or a chain of tail calls would fill JavaScript's stack.
    const { js, isLeaf } = expressions.call(node);
    this.body.yields ||= !isLeaf;
    return js;
  }

  /** A labelled block keeps a long chain of `elseif` flat. */
  private branches(clauses: readonly Clause[]): string {
    const label = this.body.unit.newName('l');
    const lines = clauses.map(({ condition, body }) => {
      if (!condition) return `{\n${this.block(body)}\n}`;
      return `if (${this.expressions.condition(condition)}) {\n${this.block(body)}\nbreak ${label};\n}`;
    });
    return `${label}: {\n${lines.join('\n')}\n}`;
  }

  private loop(head: string, compileRound: () => string[]): string {
    const { body } = this;
    const { size } = body;
    const lines = compileRound();
    const fuel = 1 + Math.floor((body.size - size) / SIZE_PER_FUEL);
    return `${head} {\n${body.tick(fuel)}\n${lines.join('\n')}\n}`;
  }

  private breakIf(negation: '!' | '', condition: Expression): string {
    return `if (${negation}${this.expressions.condition(condition)}) break;`;
  }

  private numericFor({ variables, values, body: block, line }: ForLoop): string {
    const { body } = this;
    const [index, limit, step] = [0, 1, 2].map(() => body.unit.newName('l'));
    const site = body.site(line);
    const [start, end, stride] = values.map((value) => this.expressions.value(value).js);
    const check = (name: string, role: string): string =>
      `${name} = ops.loopBound(${name}, "${role}", ${site});`;
    const goesOn = stride
      ? `${step} > 0 ? ${index} <= ${limit} : ${index} >= ${limit}`
      : `${index} <= ${limit}`;
    // Lua steps back once before it starts, which shows in the rounding of fractions.
    const head = `for (${index} = ${index} - ${step} + ${step}; ${goesOn}; ${index} += ${step})`;
    return [
      `{\nlet ${index} = ${start}, ${limit} = ${end}, ${step} = ${stride ?? 1};`,
      `${check(index, 'initial value')} ${check(limit, 'limit')} ${check(step, 'step')}`,
      this.loop(head, () => [define(variables[0], index), this.block(block)]),
      '}',
    ].join('\n');
  }

  private genericFor({ variables, values, body: block, line }: ForLoop): string {
    const { body, expressions } = this;
    const loop = body.unit.newName('l');
    const callee = `machine.callable(${loop}.iterator, ${body.site(line)})`;
    const site = body.namedSite(line, { kind: 'local', name: '(for generator)' });
    const singles = [{ js: `${loop}.state` }, { js: `${loop}.key` }];
    const call = body.awaited(expressions.invoke(callee, { singles }, site));
    const sources = [`${loop}.key`, `${loop}.value`];
    return [
      `{\nconst ${loop} = new Iteration(${arrayOf(expressions.list(values))});`,
      this.loop(`while (${loop}.isDirect ? ${loop}.step() : ${loop}.accept(${call}))`, () => [
        ...variables.map((variable, i) => define(variable, sources[i] ?? `${loop}.values[${i}]`)),
        this.block(block),
      ]),
      '}',
    ].join('\n');
  }
}
