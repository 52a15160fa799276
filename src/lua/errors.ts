// What is thrown while a script runs. None is an `Error`, since a stack trace would cost more than the script.

import type { Value } from './values';

/** The sizes of Lua's buffers for a chunk's name, and what it keeps free in them. */
const NAME_ROOM = 60;
const PARSER_NAME_ROOM = 80;
const FILE_NAME_MARGIN = 8;
const QUOTATION_MARGIN = 17;

/** A place in a script, with the names that error messages give to what is used there. */
export interface Site {
  /** As Lua names chunks: "@user_script". */
  readonly source: string;
  /** What goes before a message: "user_script:1: ". */
  readonly prefix: string;
  readonly line: number;
  readonly operands: readonly (Operand | undefined)[];
}

export interface Operand {
  readonly kind: 'global' | 'local' | 'upvalue' | 'field' | 'method';
  readonly name: string;
}

/** Where a call comes from when a library function makes it. */
export const NATIVE_SITE: Site = { source: '=[C]', prefix: '', line: -1, operands: [] };

/** What `pcall` catches. */
export class LuaError {
  constructor(readonly value: Value) {}
}

/** A library function's complaint. The machine adds the caller's position. */
export class LibraryError {
  constructor(readonly message: string) {}
}

/** The machine adds the caller's position, and the name that it called the function by. */
export class ArgumentError {
  constructor(
    /** From 0. */
    readonly index: number,
    readonly reason: string,
  ) {}
}

/** Ends the script, whatever `pcall` is in the way. */
export class Abort {
  constructor(readonly message: string) {}
}

/** A mistake in a chunk, at a line. */
export class SourceError {
  constructor(
    readonly line: number,
    readonly message: string,
  ) {}
}

export class CompileError {
  constructor(readonly message: string) {}

  static of({ line, message }: SourceError, source: string): CompileError {
    return new CompileError(`${displayName(source, PARSER_NAME_ROOM)}:${line}: ${message}`);
  }
}

/** How messages show a chunk's name: "@name" and "=name" as the name, and anything else as a quotation. */
export function displayName(source: string, room: number = NAME_ROOM): string {
  if (source.startsWith('=')) return source.slice(1, room);
  if (source.startsWith('@')) {
    const kept = room - FILE_NAME_MARGIN;
    return source.length - 1 > kept ? `...${source.slice(-kept)}` : source.slice(1);
  }
  const [shown] = source.slice(0, room - QUOTATION_MARGIN).split(/[\r\n]/);
  return `[string "${shown}${shown.length < source.length ? '...' : ''}"]`;
}

export const READ_ONLY_TABLE = 'Attempt to modify a readonly table';

/** Takes anything that was thrown at a site, and throws on what a script may not catch. */
export function toLuaError(thrown: unknown, site: Site): LuaError {
  if (thrown instanceof LuaError) return thrown;
  if (thrown instanceof LibraryError) return new LuaError(site.prefix + thrown.message);
  if (thrown instanceof ArgumentError) return new LuaError(site.prefix + describeArgument(thrown, site));
  if (!(thrown instanceof RangeError)) throw thrown;
  // V8's own limits: on its stack, and on the length of a string or an array.
  return new LuaError(thrown.message.includes('call stack') ? 'stack overflow' : 'not enough memory');
}

function describeArgument({ index, reason }: ArgumentError, { operands: [callee] }: Site): string {
  const position = callee?.kind === 'method' ? index : index + 1;
  const name = callee?.name ?? '?';
  if (position === 0 && index === 0) return `calling '${name}' on bad self (${reason})`;
  return `bad argument #${position} to '${name}' (${reason})`;
}
