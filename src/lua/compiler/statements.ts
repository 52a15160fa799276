import type {
  AssignmentStatement,
  Expression,
  ForGenericStatement,
  ForNumericStatement,
  FunctionDeclaration,
  Identifier,
  IfStatement,
  IndexExpression,
  LocalStatement,
  MemberExpression,
  Statement,
} from 'luaparse';
import { arrayOf, Expressions, isCall } from './expressions';
import { firstLine, lastLine } from './parse';
import type { FunctionScope, Variable } from './scopes';
import { Body, literal, NIL, reference, type Unit } from './unit';

type Target = Identifier | MemberExpression | IndexExpression;

function define({ id, isBoxed }: Variable, js: string): string {
  return isBoxed ? `const ${id} = { value: ${js} };` : `let ${id} = ${js};`;
}

/** An expression that makes a closure of the function. */
export function compileFunction(unit: Unit, node: FunctionDeclaration): string {
  return compileClosure(unit, unit.scopes.functions.get(node) as FunctionScope, node.body);
}

export function compileClosure(unit: Unit, scope: FunctionScope, statements: readonly Statement[]): string {
  const body = new Body(unit, scope);
  const block = new Statements(body).block(statements);
  const lines = [...prologue(body), block, 'return NO_VALUES;'].join('\n');
  const named = scope.parameters.map(({ id }) => id);
  const takesRest = scope.usesVarargs || scope.arg?.isUsed;
  const signature = `(${[...named, ...(takesRest ? ['...varargs'] : [])].join(', ')})`;
  let closure = `${signature} => {\n${lines}\n}`;
  if (body.yields) {
    const upvalues = [...scope.upvalues].map(({ id }) => id);
    const call = `${unit.newName('g')}(${[...upvalues, ...named, ...(takesRest ? ['varargs'] : [])].join(', ')})`;
    unit.hoisted.push(`function* ${call} {\n${lines}\n}`);
    closure = `${signature} => ${call}`;
  } else scope.plainCalls = body.plainCalls;
  return `(${closure})`;
}

function prologue({ scope, temporaryCount }: Body): string[] {
  const lines = Array.from({ length: temporaryCount }, (_, i) => `let t${i};`);
  for (const { id, isBoxed } of scope.parameters) if (isBoxed) lines.push(`${id} = { value: ${id} };`);
  if (scope.arg?.isUsed) lines.push(define(scope.arg, scope.usesVarargs ? NIL : 'ops.pack(varargs)'));
  return lines;
}

class Statements {
  private readonly expressions: Expressions;

  constructor(private readonly body: Body) {
    this.expressions = new Expressions(body);
  }

  block(statements: readonly Statement[]): string {
    return statements.map((statement) => this.statement(statement)).join('\n');
  }

  private statement(node: Statement): string {
    const { expressions, body } = this;
    switch (node.type) {
      case 'LocalStatement':
        return this.locals(node);
      case 'AssignmentStatement':
        return this.assignment(node);
      case 'FunctionDeclaration':
        return this.function(node);
      case 'CallStatement':
        return `${expressions.results(node.expression, true)};`;
      case 'ReturnStatement':
        return `return ${this.returned(node.arguments)};`;
      case 'IfStatement':
        return this.branches(node);
      case 'WhileStatement':
        return `while (${expressions.condition(node.condition)}) {\n${body.tick()}\n${this.block(node.body)}\n}`;
      case 'RepeatStatement':
        return `for (;;) {\n${body.tick()}\n${this.block(node.body)}\nif (${expressions.condition(node.condition)}) break;\n}`;
      case 'DoStatement':
        return `{\n${this.block(node.body)}\n}`;
      case 'ForNumericStatement':
        return this.numericFor(node);
      case 'ForGenericStatement':
        return this.genericFor(node);
      case 'BreakStatement':
        return 'break;';
      default:
        throw new Error(`${node.type} is not Lua 5.1`);
    }
  }

  private variable(name: Identifier): Variable {
    return this.body.unit.scopes.variables.get(name) as Variable;
  }

  private locals({ variables, init }: LocalStatement): string {
    for (const [i, name] of variables.slice(0, init.length).entries()) {
      const variable = this.variable(name);
      if (!variable.isAssigned) variable.known = this.expressions.knownValue(init[i]);
    }
    return this.distribute(init, variables.length, (i, js) => define(this.variable(variables[i]), js));
  }

  /** Statements that hand a list's values to `count` takers, in order. */
  private distribute(
    nodes: readonly Expression[],
    count: number,
    take: (index: number, js: string) => string,
  ): string {
    const { expressions } = this;
    const { singles, rest } =
      nodes.length < count
        ? expressions.list(nodes)
        : { singles: nodes.map((node) => expressions.value(node).js) };
    const lines = singles.map((js, i) => (i < count ? take(i, js) : `${js};`));
    return this.body.withTemporaries(rest ? 1 : 0, (values) => {
      if (rest) lines.push(`${values} = ${rest};`);
      for (let i = singles.length; i < count; i++)
        lines.push(take(i, rest ? `${values}[${i - singles.length}]` : NIL));
      return lines.join('\n');
    });
  }

  /** All is worked out before anything is stored, and the last target is stored first. */
  private assignment(node: AssignmentStatement): string {
    const { variables: targets, init } = node;
    const line = lastLine(node);
    if (targets.length === 1 && init.length === 1)
      return this.store(targets[0], this.expressions.value(init[0]).js, line);
    const lines: string[] = [];
    const hold = (js: string, name = this.body.unit.newName('l')): string => {
      lines.push(`const ${name} = ${js};`);
      return name;
    };
    const values = targets.map(() => this.body.unit.newName('l'));
    const stores = targets.map((target, i) => this.store(target, values[i], line, hold));
    lines.push(this.distribute(init, targets.length, (i, js) => `const ${values[i]} = ${js};`));
    return `{\n${[...lines, ...stores.reverse()].join('\n')}\n}`;
  }

  private store(target: Target, value: string, line: number, hold = (js: string): string => js): string {
    const { body, expressions } = this;
    if (target.type !== 'Identifier') {
      const [object, key] = [hold(expressions.value(target.base).js), hold(expressions.key(target).js)];
      return `${body.operator('assign', object, key, value, body.site(line, target.base))};`;
    }
    const variable = body.unit.scopes.variables.get(target);
    if (variable) return `${reference(variable)} = ${value};`;
    return `${body.operator('assign', expressions.globals, literal(target.name), value, body.site(line))};`;
  }

  private function(node: FunctionDeclaration): string {
    const closure = compileFunction(this.body.unit, node);
    if (!node.isLocal) return this.store(node.identifier as Target, closure, firstLine(node));
    const variable = this.variable(node.identifier as Identifier);
    if (!variable.isAssigned) variable.closure = this.body.unit.scopes.functions.get(node);
    return define(variable, closure);
  }

  private returned(nodes: readonly Expression[]): string {
    const { expressions } = this;
    if (nodes.length !== 1) return nodes.length === 0 ? 'NO_VALUES' : arrayOf(expressions.list(nodes));
    const [node] = nodes;
    if (!expressions.isMultiple(node)) return expressions.value(node).js;
    if (!isCall(node)) return 'varargs';
    // Only a generator calls unknown functions, or a chain of tail calls would fill JavaScript's stack.
    const { js, isLeaf } = expressions.call(node);
    this.body.yields ||= !isLeaf;
    return js;
  }

  /** A labelled block keeps a long chain of `elseif` flat. */
  private branches({ clauses }: IfStatement): string {
    const label = this.body.unit.newName('l');
    const lines = clauses.map((clause) => {
      if (clause.type === 'ElseClause') return `{\n${this.block(clause.body)}\n}`;
      return `if (${this.expressions.condition(clause.condition)}) {\n${this.block(clause.body)}\nbreak ${label};\n}`;
    });
    return `${label}: {\n${lines.join('\n')}\n}`;
  }

  private numericFor(node: ForNumericStatement): string {
    const { body, expressions } = this;
    const [index, limit, step] = [0, 1, 2].map(() => body.unit.newName('l'));
    const site = body.site(lastLine(node.step ?? node.end));
    const [start, end] = [expressions.value(node.start).js, expressions.value(node.end).js];
    const check = (name: string, role: string): string =>
      `${name} = ops.loopBound(${name}, "${role}", ${site});`;
    const goesOn = node.step
      ? `${step} > 0 ? ${index} <= ${limit} : ${index} >= ${limit}`
      : `${index} <= ${limit}`;
    return [
      `{\nlet ${index} = ${start}, ${limit} = ${end}, ${step} = ${node.step ? expressions.value(node.step).js : 1};`,
      `${check(index, 'initial value')} ${check(limit, 'limit')} ${check(step, 'step')}`,
      // Lua steps back once before it starts, which shows in the rounding of fractions.
      `for (${index} = ${index} - ${step} + ${step}; ${goesOn}; ${index} += ${step}) {`,
      body.tick(),
      define(this.variable(node.variable), index),
      this.block(node.body),
      '}\n}',
    ].join('\n');
  }

  private genericFor(node: ForGenericStatement): string {
    const { body, expressions } = this;
    const loop = body.unit.newName('l');
    const line = firstLine(node.iterators[0]);
    const callee = `machine.callable(${loop}.iterator, ${body.site(line)})`;
    const site = body.site(line, { kind: 'local', name: '(for generator)' });
    const call = body.awaited(
      expressions.invoke(callee, { singles: [`${loop}.state`, `${loop}.key`] }, site),
    );
    const sources = [`${loop}.key`, `${loop}.value`];
    return [
      `{\nconst ${loop} = new Iteration(${arrayOf(expressions.list(node.iterators))});`,
      `while (${loop}.isDirect ? ${loop}.step() : ${loop}.accept(${call})) {`,
      body.tick(),
      ...node.variables.map((name, i) => define(this.variable(name), sources[i] ?? `${loop}.values[${i}]`)),
      this.block(node.body),
      '}\n}',
    ].join('\n');
  }
}
