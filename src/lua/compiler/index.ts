import { CompileError } from '../errors';
import { Iteration } from '../iteration';
import type { Machine } from '../machine';
import { ARITHMETIC, Operators } from '../operators';
import { LuaTable } from '../table';
import { all, first, isFrame, isTruthy, type LuaFunction, NO_VALUES } from '../values';
import { displayName, normalizeLineBreaks, parse, SourceError, TOO_DEEP } from './parse';
import { Scopes } from './scopes';
import { compileClosure, compileFunction } from './statements';
import { type LateGlobals, Unit } from './unit';

/** The syntax tree takes up to about this much memory for each byte of text. */
export const TREE_BYTES_PER_BYTE = 500;
export const MAX_SOURCE_BYTES: number = 4 * 1024 * 1024;

/**
 * The only ways to a metamethod. Scripts share no values, so one that names none of
 * these gets code in which no operator can call a function.
 */
const DYNAMIC_NAMES = ['setmetatable', '_G', 'load', 'loadstring'];

export interface CompileOptions {
  /** The chunk's name, such as "@user_script". */
  readonly source: string;
  readonly globals: LuaTable;
  readonly lateGlobals?: LateGlobals;
  /** For a chunk that can be handed another's values. */
  readonly isDynamic?: boolean;
  /** Lets slips such as `1..x` pass. Files of Mayfly 0.1.0 may hold libraries with them, and must still load. */
  readonly isLenient?: boolean;
}

/** Throws a `CompileError`. */
export function compile(machine: Machine, text: string, options: CompileOptions): LuaFunction {
  if (text.length > MAX_SOURCE_BYTES) {
    throw new CompileError(`${displayName(options.source)}: chunk is longer than ${MAX_SOURCE_BYTES} bytes`);
  }
  try {
    const { code, constants } = translate(machine, text, options);
    const names = {
      machine,
      ops: new Operators(machine),
      arithmetic: ARITHMETIC,
      Table: LuaTable,
      Iteration,
      NO_VALUES,
      all,
      first,
      isFrame,
      isTruthy,
      constants,
    };
    return new Function(...Object.keys(names), code)(...Object.values(names));
  } catch (error) {
    if (error instanceof RangeError) throw new SourceError(1, TOO_DEEP).in(options.source);
    throw error instanceof SourceError ? error.in(options.source) : error;
  }
}

export function translate(
  machine: Machine,
  rawText: string,
  { source, globals, lateGlobals, isDynamic = false, isLenient = false }: CompileOptions,
): { code: string; constants: readonly unknown[] } {
  const text = normalizeLineBreaks(rawText);
  const tree = parse(text, isLenient);
  const scopes = new Scopes(tree);
  const needsDynamic = isDynamic || DYNAMIC_NAMES.some((name) => scopes.globalNames.has(name));
  const unit = new Unit(machine, globals, lateGlobals, source, text, scopes, needsDynamic, compileFunction);
  const main = compileClosure(unit, scopes.main, tree.body);
  const constants = unit.constants.map((_, i) => `var k${i} = constants[${i}];`);
  const code = ['"use strict";', ...constants, ...unit.hoisted, `return ${main};`].join('\n');
  return { code, constants: unit.constants };
}
