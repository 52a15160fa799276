// How library functions read their arguments, which are indexed from 0.

import { ArgumentError } from '../errors';
import { toNumber, toText } from '../numbers';
import { LuaTable } from '../table';
import { type LuaFunction, typeName, type Value } from '../values';

export type Arguments = readonly Value[];
export type Functions = Readonly<Record<string, LuaFunction>>;

/** The most values that a library function takes and returns together, as on Lua's C stack. */
export const MAX_VALUES = 8000;

function wrongType(args: Arguments, index: number, expected: string): ArgumentError {
  const found = index < args.length ? typeName(args[index]) : 'no value';
  return new ArgumentError(index, `${expected} expected, got ${found}`);
}

export function checkAny(args: Arguments, index: number): Value {
  if (index >= args.length) throw new ArgumentError(index, 'value expected');
  return args[index];
}

export function checkTable(args: Arguments, index: number): LuaTable {
  const value = args[index];
  if (value instanceof LuaTable) return value;
  throw wrongType(args, index, 'table');
}

export function checkFunction(args: Arguments, index: number): LuaFunction {
  const value = args[index];
  if (typeof value === 'function') return value;
  throw wrongType(args, index, 'function');
}

export function checkString(args: Arguments, index: number, fallback?: string): string {
  const text = args[index] === undefined ? fallback : toText(args[index]);
  if (text === undefined) throw wrongType(args, index, 'string');
  return text;
}

export function checkNumber(args: Arguments, index: number, fallback?: number): number {
  const number = args[index] === undefined ? fallback : toNumber(args[index]);
  if (number === undefined) throw wrongType(args, index, 'number');
  return number;
}

/** A position in a string: whole, but as large as it likes. */
export function checkPosition(args: Arguments, index: number, fallback?: number): number {
  return Math.trunc(checkNumber(args, index, fallback)) || 0;
}

/** A C `int`. */
export function checkInteger(args: Arguments, index: number, fallback?: number): number {
  return checkNumber(args, index, fallback) | 0;
}

export function checkOption<Choice extends string>(
  args: Arguments,
  index: number,
  choices: readonly Choice[],
  fallback?: Choice,
): Choice {
  const text = checkString(args, index, fallback) as Choice;
  if (!choices.includes(text)) throw new ArgumentError(index, `invalid option '${text}'`);
  return text;
}

/** What C sees of a string. */
export function untilNul(text: string): string {
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}
