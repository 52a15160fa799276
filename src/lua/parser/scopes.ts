import type { Value } from '../values';
import type { Lexer } from './lexer';

const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;
const MAX_REGISTERS = 249;

export class Variable {
  isAssigned = false;
  isCaptured = false;
  isUsed = false;
  /** Whether it starts as a constant, or as a function of the text. */
  startsFixed = false;
  /** The library or library function that it holds for good, as after `local call = redis.call`. */
  known: Value = undefined;
  /** The function that it holds for good, as after `local function`. */
  closure: FunctionScope | undefined = undefined;
  /** What its name means again once it is out of scope. */
  shadowed: Variable | undefined = undefined;

  constructor(
    readonly name: string,
    readonly number: number,
    readonly owner: FunctionScope,
  ) {}

  /** Its name in the generated code. */
  get id(): string {
    return `v${this.number}`;
  }

  /** Closures get their upvalues as arguments, so one that can change is shared in a box. */
  get isBoxed(): boolean {
    return this.isAssigned && this.isCaptured;
  }
}

export class FunctionScope {
  readonly parameters: Variable[] = [];
  readonly upvalues = new Set<Variable>();
  /** The locals in scope, and the loops open, at the point that the parser has reached. */
  readonly visible: Variable[] = [];
  loops = 0;
  /** The values that wait there for the end of their list. Lua keeps them in registers, above the locals. */
  pending = 0;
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

/** What each name refers to as the parser goes, within Lua's limits on a function. */
export class Scopes {
  current: FunctionScope = new FunctionScope(undefined, 0);
  readonly globalNames = new Set<string>();
  readonly captured: Variable[] = [];
  private readonly byName = new Map<string, Variable | undefined>();
  private variableCount = 0;

  constructor(private readonly lexer: Lexer) {}

  enterFunction(line: number): FunctionScope {
    this.current = new FunctionScope(this.current, line);
    return this.current;
  }

  leaveFunction(): void {
    this.leaveBlock(0);
    this.current = this.current.parent as FunctionScope;
  }

  /** Ends the locals that came after the first `count`. */
  leaveBlock(count: number): void {
    const { visible } = this.current;
    while (visible.length > count) {
      const { name, shadowed } = visible.pop() as Variable;
      this.byName.set(name, shadowed);
    }
  }

  /** Adds a local to those of one statement. It is out of scope until `reveal`. */
  declare(name: string, declared: Variable[]): Variable {
    const { current } = this;
    const variable = new Variable(name, this.variableCount++, current);
    if (current.visible.length + declared.push(variable) > MAX_LOCALS)
      this.exceed(current, `${MAX_LOCALS} local variables`);
    return variable;
  }

  reveal(declared: readonly Variable[]): void {
    for (let i = 0; i < declared.length; i++) {
      const variable = declared[i];
      variable.shadowed = this.byName.get(variable.name);
      this.byName.set(variable.name, variable);
      this.current.visible.push(variable);
    }
  }

  /** Undefined for a global. */
  resolve(name: string): Variable | undefined {
    const variable = this.byName.get(name);
    if (!variable) return void this.globalNames.add(name);
    variable.isUsed = true;
    if (variable.owner !== this.current) this.capture(variable, this.current);
    return variable;
  }

  /** Counts one more pending value. */
  hold(): void {
    const { current, lexer } = this;
    if (current.visible.length + ++current.pending > MAX_REGISTERS)
      lexer.object(lexer.near('function or expression too complex'));
  }

  exceed({ parent, line }: FunctionScope, limit: string): void {
    this.lexer.object(`${parent ? `function at line ${line}` : 'main function'} has more than ${limit}`);
  }

  /** Each function between the variable's own and this one hands it on. */
  private capture(variable: Variable, scope: FunctionScope): void {
    if (scope === variable.owner || scope.upvalues.has(variable)) return;
    this.capture(variable, scope.parent as FunctionScope);
    if (!variable.isCaptured) this.captured.push(variable);
    variable.isCaptured = true;
    if (scope.upvalues.add(variable).size > MAX_UPVALUES) this.exceed(scope, `${MAX_UPVALUES} upvalues`);
  }
}
