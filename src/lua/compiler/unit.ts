// The state of code generation. Generated code holds only: fixed text from this folder, names that are a letter
// and a number, numbers, and strings that went through `literal`. All else is passed in as a constant.

import type { Expression, FunctionDeclaration } from 'luaparse';
import type { Operand, Site } from '../errors';
import type { Machine } from '../machine';
import type { LuaTable } from '../table';
import type { Value } from '../values';
import { displayName, stringValue } from './parse';
import type { FunctionScope, Scopes, Variable } from './scopes';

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

/** One chunk. */
export class Unit {
  /** The generators, which stand at the top level: V8 makes a new class for each closure of one. */
  readonly hoisted: string[] = [];
  readonly constants: unknown[] = [];
  private readonly constantNames = new Map<unknown, string>();
  private nameCount = 0;

  constructor(
    readonly machine: Machine,
    readonly globals: LuaTable,
    readonly lateGlobals: LateGlobals | undefined,
    readonly source: string,
    readonly text: string,
    readonly scopes: Scopes,
    /** Whether the code can meet a metamethod. */
    readonly isDynamic: boolean,
    readonly compileFunction: (unit: Unit, node: FunctionDeclaration) => string,
  ) {}

  constant(value: unknown): string {
    const name = this.constantNames.get(value) ?? `k${this.constants.push(value) - 1}`;
    this.constantNames.set(value, name);
    return name;
  }

  newName(letter: 'g' | 'l'): string {
    return `${letter}${this.nameCount++}`;
  }
}

/** One function. */
export class Body {
  /** Whether it has to be a generator. */
  yields = false;
  /** See `FunctionScope.plainCalls`. */
  plainCalls = 1;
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

  /** The statement that each round of a loop starts with. */
  tick(): string {
    this.yields = true;
    return 'if (--machine.fuel < 0) yield;';
  }

  site(line: number, ...operands: (Expression | Operand)[]): string {
    const { source } = this.unit;
    const site: Site = {
      source,
      line,
      prefix: `${displayName(source)}:${line}: `,
      operands: operands.map((it) => ('kind' in it ? it : this.describe(it))),
    };
    return this.unit.constant(site);
  }

  private describe(node: Expression): Operand | undefined {
    if (node.type === 'MemberExpression') {
      return { kind: node.indexer === ':' ? 'method' : 'field', name: node.identifier.name };
    }
    if (node.type === 'IndexExpression') {
      return { kind: 'field', name: node.index.type === 'StringLiteral' ? stringValue(node.index) : '?' };
    }
    if (node.type !== 'Identifier') return undefined;
    const owner = this.unit.scopes.variables.get(node)?.owner;
    return { kind: !owner ? 'global' : owner === this.scope ? 'local' : 'upvalue', name: node.name };
  }
}
