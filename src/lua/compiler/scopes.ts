// The first pass over a chunk: finds what each name refers to, and holds the chunk to Lua's limits.

import type { Chunk, Expression, FunctionDeclaration, Identifier, Node, Statement } from 'luaparse';
import type { Value } from '../values';
import { firstLine, SourceError, TOO_DEEP } from './parse';

const MAX_LEVELS = 200;
const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;
const MAX_LIST_LENGTH = 250;

export class Variable {
  isAssigned = false;
  isCaptured = false;
  isUsed = false;
  /** The library or library function that it holds for good, as after `local call = redis.call`. */
  known: Value = undefined;
  /** The function that it holds for good, as after `local function`. */
  closure: FunctionScope | undefined = undefined;

  constructor(
    readonly name: string,
    /** Its name in the generated code. */
    readonly id: string,
    readonly owner: FunctionScope,
  ) {}

  /** Closures get their upvalues as arguments, so one that can change is shared in a box. */
  get isBoxed(): boolean {
    return this.isAssigned && this.isCaptured;
  }
}

export class FunctionScope {
  readonly parameters: Variable[] = [];
  readonly upvalues = new Set<Variable>();
  /** The locals in scope at the point that the pass has reached. */
  readonly visible: Variable[] = [];
  isVariadic = false;
  usesVarargs = false;
  /** Lua 5.1 still gives a variadic function its extra arguments in `arg`. */
  arg: Variable | undefined = undefined;
  /** Once it has been compiled to a plain function: at most how many calls of such functions one call of it is. */
  plainCalls = Infinity;

  constructor(
    readonly parent: FunctionScope | undefined,
    readonly line: number,
  ) {}
}

export function argumentsOf(call: Expression): readonly Expression[] {
  if (call.type === 'CallExpression') return call.arguments;
  if (call.type === 'TableCallExpression') return [call.arguments];
  return call.type === 'StringCallExpression' ? [call.argument] : [];
}

export class Scopes {
  /** A name that is not here is a global. */
  readonly variables = new Map<Identifier, Variable>();
  readonly functions = new Map<FunctionDeclaration, FunctionScope>();
  readonly globalNames = new Set<string>();
  readonly main: FunctionScope = new FunctionScope(undefined, 0);
  private current = this.main;
  private level = 0;
  private variableCount = 0;

  constructor(chunk: Chunk) {
    this.main.isVariadic = true;
    this.block(chunk.body);
  }

  private block(body: readonly Statement[], declared: readonly Identifier[] = [], last?: Expression): void {
    const { visible } = this.current;
    const { length } = visible;
    for (const name of declared) this.declare(name);
    for (const statement of body) this.nested(statement, () => this.statement(statement));
    if (last) this.expression(last);
    visible.length = length;
  }

  private statement(node: Statement): void {
    switch (node.type) {
      case 'LocalStatement':
        this.list(node.init);
        for (const name of node.variables) this.declare(name);
        return;
      case 'AssignmentStatement':
        this.list(node.init);
        for (const target of node.variables) this.target(target);
        return;
      case 'FunctionDeclaration':
        if (node.isLocal) this.declare(node.identifier as Identifier);
        else this.target(node.identifier as Expression);
        return this.function(node);
      case 'CallStatement':
        return this.expression(node.expression);
      case 'ReturnStatement':
        return this.list(node.arguments);
      case 'IfStatement':
        for (const clause of node.clauses) {
          if (clause.type !== 'ElseClause') this.expression(clause.condition);
          this.block(clause.body);
        }
        return;
      case 'WhileStatement':
        this.expression(node.condition);
        return this.block(node.body);
      case 'RepeatStatement':
        return this.block(node.body, [], node.condition);
      case 'DoStatement':
        return this.block(node.body);
      case 'ForNumericStatement':
        this.list([node.start, node.end, ...(node.step ? [node.step] : [])]);
        return this.block(node.body, [node.variable]);
      case 'ForGenericStatement':
        this.list(node.iterators);
        return this.block(node.body, node.variables);
    }
  }

  /** Only what nests in the text counts as a level: `a + b + c` and `a.b.c` are flat. */
  private expression(node: Expression): void {
    switch (node.type) {
      case 'Identifier':
        return this.refer(node);
      case 'VarargLiteral':
        this.current.usesVarargs = true;
        return;
      case 'FunctionDeclaration':
        return this.function(node);
      case 'UnaryExpression':
        return this.list([node.argument]);
      case 'BinaryExpression':
      case 'LogicalExpression':
        this.expression(node.left);
        return this.list([node.right]);
      case 'MemberExpression':
        return this.expression(node.base);
      case 'IndexExpression':
        this.expression(node.base);
        return this.list([node.index]);
      case 'CallExpression':
      case 'TableCallExpression':
      case 'StringCallExpression':
        this.expression(node.base);
        return this.list(argumentsOf(node));
      case 'TableConstructorExpression':
        for (const field of node.fields)
          this.list(field.type === 'TableKey' ? [field.key, field.value] : [field.value]);
    }
  }

  private list(nodes: readonly Expression[]): void {
    if (nodes.length >= MAX_LIST_LENGTH)
      throw new SourceError(firstLine(nodes[0]), 'function or expression too complex');
    for (const node of nodes) this.nested(node, () => this.expression(node));
  }

  private nested(node: Node, visit: () => void): void {
    if (++this.level >= MAX_LEVELS) throw new SourceError(firstLine(node), TOO_DEEP);
    visit();
    this.level--;
  }

  private function(node: FunctionDeclaration): void {
    const scope = new FunctionScope(this.current, firstLine(node));
    this.functions.set(node, scope);
    this.current = scope;
    const { identifier } = node;
    if (identifier?.type === 'MemberExpression' && identifier.indexer === ':') {
      scope.parameters.push(this.add('self', node));
    }
    for (const parameter of node.parameters) {
      if (parameter.type === 'Identifier') scope.parameters.push(this.declare(parameter));
      else scope.isVariadic = true;
    }
    if (scope.isVariadic) scope.arg = this.add('arg', node);
    this.block(node.body);
    this.current = scope.parent as FunctionScope;
  }

  private target(node: Expression): void {
    this.expression(node);
    const variable = node.type === 'Identifier' ? this.variables.get(node) : undefined;
    if (variable) variable.isAssigned = true;
  }

  private declare(node: Identifier): Variable {
    const variable = this.add(node.name, node);
    this.variables.set(node, variable);
    return variable;
  }

  private add(name: string, node: Node): Variable {
    const variable = new Variable(name, `v${this.variableCount++}`, this.current);
    if (this.current.visible.push(variable) > MAX_LOCALS)
      throw overLimit(this.current, node, `${MAX_LOCALS} local variables`);
    return variable;
  }

  private refer(node: Identifier): void {
    let variable: Variable | undefined;
    for (let scope: FunctionScope | undefined = this.current; scope && !variable; scope = scope.parent) {
      variable = scope.visible.findLast(({ name }) => name === node.name);
    }
    if (!variable) return void this.globalNames.add(node.name);
    this.variables.set(node, variable);
    variable.isUsed = true;
    for (let scope = this.current; scope !== variable.owner; scope = scope.parent as FunctionScope) {
      variable.isCaptured = true;
      if (scope.upvalues.add(variable).size > MAX_UPVALUES)
        throw overLimit(scope, node, `${MAX_UPVALUES} upvalues`);
    }
  }
}

function overLimit({ parent, line }: FunctionScope, node: Node, limit: string): SourceError {
  const which = parent ? `function at line ${line}` : 'main function';
  return new SourceError(firstLine(node), `${which} has more than ${limit}`);
}
