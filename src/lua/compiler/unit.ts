// The state of code generation. Generated code holds only: fixed text from this folder, names that are a letter
// and a number, numbers, and strings that went through `literal`. All else is passed in as a constant.

import { displayName, type Operand, type Site } from '../errors';
import { untilNul } from '../library/arguments';
import type { Machine } from '../machine';
import type { FunctionScope, Variable } from '../parser/scopes';
import { type Closure, constantOf, type Expression } from '../parser/tree';
import type { LuaTable } from '../table';
import type { Value } from '../values';
import { outcomeOf } from './registers';

export const NIL = 'void 0';

/** A JavaScript expression that needs no parentheses around it, and what is known of its value. */
export interface Code {
  readonly js: string;
  readonly type?: 'number' | 'string' | 'boolean';
  /** Whether it is a literal or a variable, and so can be repeated. */
  readonly isSimple?: boolean;
  /** A library or a library function, which no script can replace. */
  readonly known?: Value;
  /** With `LateGlobals`, the lookup that takes the place of `known` until they are in force. */
  readonly early?: string;
}

/** Expressions in a row: single values, then perhaps an array with all the results of the last. */
export interface List {
  readonly singles: readonly Code[];
  readonly rest?: string;
}

/**
 * The read-only table that a chunk's globals lead to once it has been loaded. Until then, looking up one of its
 * functions must either fail or give a function that returns no frame.
 */
export interface LateGlobals {
  readonly table: LuaTable;
  isInForce: boolean;
}

export function literal(text: string): string {
  return JSON.stringify(text);
}

export function reference({ id, isBoxed }: Variable): string {
  return isBoxed ? `${id}.value` : id;
}

export function spread({ singles, rest }: List): string[] {
  const values = singles.map(({ js }) => js);
  return rest ? [...values, `...machine.reserveList(${rest})`] : values;
}

export function arrayOf(list: List): string {
  return list.rest && list.singles.length === 0 ? list.rest : `[${spread(list).join(', ')}]`;
}

/** One chunk. */
export class Unit {
  /** The generators, which stand at the top level: V8 makes a new class for each closure of one. */
  readonly hoisted: string[] = [];
  readonly constants: unknown[] = [];
  readonly shownSource: string;
  private readonly constantNames = new Map<unknown, string>();
  private nameCount = 0;

  constructor(
    readonly machine: Machine,
    readonly globals: LuaTable,
    readonly lateGlobals: LateGlobals | undefined,
    readonly source: string,
    /** Whether the code can meet a metamethod. */
    readonly isDynamic: boolean,
    readonly compileClosure: (unit: Unit, node: Closure) => string,
  ) {
    this.shownSource = displayName(source);
  }

  constant(value: unknown): string {
    const name = this.constantNames.get(value) ?? `k${this.constants.push(value) - 1}`;
    this.constantNames.set(value, name);
    return name;
  }

  newName(letter: 'g' | 'l'): string {
    return `${letter}${this.nameCount++}`;
  }

  /** See `Code.early`. */
  orEarly(js: string, early: string | undefined): string {
    return early ? `(${this.constant(this.lateGlobals)}.isInForce ? ${js} : ${early})` : js;
  }
}

/** One function. */
export class Body {
  /** Whether it has to be a generator. */
  yields = false;
  /** See `FunctionScope.plainCalls`. */
  plainCalls = 1;
  /** The expressions compiled so far. */
  size = 0;
  temporaryCount = 0;
  private temporariesInUse = 0;

  constructor(
    readonly unit: Unit,
    readonly scope: FunctionScope,
  ) {}

  /** Lends variables that nothing compiled inside `build` will touch. */
  withTemporaries<Result>(count: number, build: (...names: string[]) => Result): Result {
    const names = Array.from({ length: count }, () => `t${this.temporariesInUse++}`);
    this.temporaryCount = Math.max(this.temporaryCount, this.temporariesInUse);
    const result = build(...names);
    this.temporariesInUse -= count;
    return result;
  }

  /** The results of code that may give a frame in their place. */
  awaited(js: string): string {
    this.yields = true;
    return this.withTemporaries(1, (result) => `(isFrame(${result} = ${js}) ? yield ${result} : ${result})`);
  }

  /** A call of one of the `Operators` that may reach a metamethod. */
  operator(name: string, ...args: string[]): string {
    const js = `ops.${name}(${args.join(', ')})`;
    return this.unit.isDynamic ? this.awaited(js) : js;
  }

  /** A statement that spends fuel, and lets the host have a look if it is gone. */
  tick(fuel: number): string {
    this.yields = true;
    return `if ((machine.fuel -= ${fuel}) < 0) yield;`;
  }

  site(line: number, ...operands: Expression[]): string {
    return this.namedSite(line, ...operands.map((operand) => this.describe(outcomeOf(operand))));
  }

  namedSite(line: number, ...operands: (Operand | undefined)[]): string {
    const { source, shownSource } = this.unit;
    const site: Site = { source, line, prefix: `${shownSource}:${line}: `, operands };
    return this.unit.constant(site);
  }

  private describe(node: Expression): Operand | undefined {
    if (node.kind === 'global') return { kind: 'global', name: node.name };
    if (node.kind === 'local') {
      const { owner, name } = node.variable;
      return { kind: owner === this.scope ? 'local' : 'upvalue', name };
    }
    if (node.kind !== 'index') return undefined;
    const key = constantOf(outcomeOf(node.key));
    return { kind: 'field', name: typeof key === 'string' ? untilNul(key) : '?' };
  }
}
