// A chunk as the parser leaves it: names are resolved, and constants folded. A node's `line` is the one that an
// error raised there reports, which in Lua is where its parser stood when it emitted the instruction.

import type { FunctionScope, Variable } from './scopes';

export interface Constant {
  readonly kind: 'constant';
  readonly value: undefined | boolean | number | string;
}

export interface Local {
  readonly kind: 'local';
  readonly variable: Variable;
}

export interface Global {
  readonly kind: 'global';
  readonly name: string;
  line: number;
}

export interface Index {
  readonly kind: 'index';
  readonly left: Expression;
  readonly key: Expression;
  line: number;
}

export interface Call {
  readonly kind: 'call';
  /** The function, or the object whose method is called. */
  readonly left: Expression;
  readonly method: { readonly name: string; readonly line: number } | undefined;
  readonly args: readonly Expression[];
  readonly line: number;
}

export interface Closure {
  readonly kind: 'closure';
  readonly scope: FunctionScope;
  readonly body: Block;
}

export interface Field {
  /** Undefined for an item, which takes the next index. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly line: number;
}

export interface Constructor {
  readonly kind: 'constructor';
  readonly fields: readonly Field[];
}

export interface Unary {
  readonly kind: 'unary';
  readonly operator: string;
  readonly operand: Expression;
  readonly line: number;
}

export interface Binary {
  readonly kind: 'binary' | 'logical';
  readonly operator: string;
  readonly left: Expression;
  readonly right: Expression;
  readonly line: number;
}

export type Target = Local | Global | Index;

export type Expression =
  | Constant
  | Target
  | Call
  | Closure
  | Constructor
  | Unary
  | Binary
  | { readonly kind: 'varargs' }
  | { readonly kind: 'parentheses'; readonly inner: Expression };

export interface Assignment {
  readonly kind: 'assignment';
  readonly targets: readonly Target[];
  readonly values: readonly Expression[];
  readonly line: number;
}

export interface Declaration {
  readonly kind: 'declaration';
  readonly variables: readonly Variable[];
  readonly values: readonly Expression[];
}

export interface Clause {
  /** Undefined for `else`. */
  readonly condition: Expression | undefined;
  readonly body: Block;
}

export interface ForLoop {
  readonly kind: 'numeric-for' | 'generic-for';
  readonly variables: readonly Variable[];
  readonly values: readonly Expression[];
  readonly body: Block;
  readonly line: number;
}

export type Statement =
  | Call
  | Assignment
  | Declaration
  | ForLoop
  | { readonly kind: 'if'; readonly clauses: readonly Clause[] }
  | { readonly kind: 'while' | 'repeat'; readonly condition: Expression; readonly body: Block }
  | { readonly kind: 'do'; readonly body: Block }
  | { readonly kind: 'return'; readonly values: readonly Expression[] }
  | { readonly kind: 'break' };

export type Block = readonly Statement[];

export interface Chunk {
  readonly main: Closure;
  readonly globalNames: ReadonlySet<string>;
  /** Whether a function uses a local of another's that can come to hold more than it did at first. */
  readonly keepsState: boolean;
  readonly tokenCount: number;
}

/** Whether it gives all of its values at the end of a list. */
export function isMultiple({ kind }: Expression): boolean {
  return kind === 'call' || kind === 'varargs';
}

export function withoutParentheses(node: Expression): Expression {
  return node.kind === 'parentheses' ? withoutParentheses(node.inner) : node;
}

export function constantOf(node: Expression): Constant['value'] {
  const bare = withoutParentheses(node);
  return bare.kind === 'constant' ? bare.value : undefined;
}
