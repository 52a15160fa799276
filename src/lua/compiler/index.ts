import { CompileError, SourceError } from '../errors';
import { Iteration } from '../iteration';
import type { Machine } from '../machine';
import { ARITHMETIC, Operators } from '../operators';
import { parse } from '../parser';
import { TOO_DEEP } from '../parser/expressions';
import type { Chunk } from '../parser/tree';
import { LuaTable } from '../table';
import { all, first, isFrame, isTruthy, type LuaFunction, NO_VALUES } from '../values';
import { compileClosure } from './statements';
import { type LateGlobals, Unit } from './unit';

export const MAX_SOURCE_BYTES: number = 4 * 1024 * 1024;
/** At most about this much memory is in use while code is generated and compiled. */
const WORKING_BYTES_PER_TOKEN = 400;
/** For a string of control characters, escaped, in the two copies of the code. */
const WORKING_BYTES_PER_BYTE = 16;
/** About what stays. */
const CODE_BYTES_PER_TOKEN = 150;

/**
 * The only ways to a metamethod. Scripts share no values, so one that names none of
 * these gets code in which no operator can call a function.
 */
const DYNAMIC_NAMES = ['setmetatable', '_G', 'load', 'loadstring'];

export interface SourceOptions {
  /** The chunk's name, such as "@user_script". */
  readonly source: string;
  /** Whether the text comes from a file, a dump or a primary. */
  readonly isStored?: boolean;
}

export interface CompileOptions extends SourceOptions {
  readonly globals: LuaTable;
  readonly lateGlobals?: LateGlobals;
  /** For a chunk that can be handed another's values. */
  readonly isDynamic?: boolean;
}

export interface Compiled {
  readonly main: LuaFunction;
  /** Whether its functions may keep ever more between their calls. */
  readonly keepsState: boolean;
  /** About how much of the heap its code takes. */
  readonly bytes: number;
}

function reporting<Result>(source: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) throw CompileError.of(new SourceError(1, TOO_DEEP), source);
    throw error instanceof SourceError ? CompileError.of(error, source) : error;
  }
}

/** Reads a chunk, which is all that it takes to find its mistakes. Throws a `CompileError`. */
export function check(machine: Machine, text: string, { source, isStored }: SourceOptions): Chunk {
  return reporting(source, () => {
    if (text.length > MAX_SOURCE_BYTES)
      throw new SourceError(1, `chunk is longer than ${MAX_SOURCE_BYTES} bytes`);
    return parse(text, { isStored, progress: (count) => machine.reserveValues(count) });
  });
}

/** Throws a `CompileError`. */
export function compile(machine: Machine, text: string, options: CompileOptions): Compiled {
  const chunk = check(machine, text, options);
  machine.reserve(chunk.tokenCount * WORKING_BYTES_PER_TOKEN + text.length * WORKING_BYTES_PER_BYTE);
  return reporting(options.source, () => {
    const { code, constants } = translate(machine, chunk, options);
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
    return {
      main: new Function(...Object.keys(names), code)(...Object.values(names)),
      keepsState: chunk.keepsState,
      bytes: code.length + text.length + chunk.tokenCount * CODE_BYTES_PER_TOKEN,
    };
  });
}

export function translate(
  machine: Machine,
  chunk: Chunk,
  { source, globals, lateGlobals, isDynamic = false }: CompileOptions,
): { code: string; constants: readonly unknown[] } {
  const needsDynamic = isDynamic || DYNAMIC_NAMES.some((name) => chunk.globalNames.has(name));
  const unit = new Unit(machine, globals, lateGlobals, source, needsDynamic, compileClosure);
  const main = compileClosure(unit, chunk.main);
  const constants = unit.constants.map((_, i) => `var k${i} = constants[${i}];`);
  const code = ['"use strict";', ...constants, ...unit.hoisted, `return ${main};`].join('\n');
  return { code, constants: unit.constants };
}
