// `redis.register_function`.

import type { Arguments } from '../../../lua/library/arguments';
import { toText } from '../../../lua/numbers';
import { LuaTable } from '../../../lua/table';
import type { Value } from '../../../lua/values';
import { flagNamed, type Script, type ScriptFlag } from '../script';
import { apiError } from './errors';

const NAME_RULE =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';
export const BAD_NAME: string = `ERR ${NAME_RULE}`;
const API = 'redis.register_function';

export interface LibraryFunction extends Script {
  readonly description: string | undefined;
  /** What the code of its whole library takes. */
  readonly libraryCodeBytes: number;
}

export type Registration = Omit<LibraryFunction, 'kind' | 'keepsState' | 'libraryCodeBytes'>;

export function isValidName(name: string): boolean {
  return /^\w+$/.test(name);
}

function textOf(value: Value, what: string): string {
  const text = toText(value);
  if (text === undefined) throw apiError(`${what} must be a string`);
  return text;
}

function callbackOf(value: Value, what: string): Script['main'] {
  if (typeof value !== 'function') throw apiError(`${what} must be a function`);
  return value;
}

function flagsOf(list: Value): ScriptFlag {
  if (!(list instanceof LuaTable)) {
    throw apiError(`flags argument to ${API} must be a table representing function flags`);
  }
  let flags = 0;
  for (let i = 1; list.get(i) !== undefined; i++) {
    const flag = flagNamed(toText(list.get(i))?.toLowerCase() ?? '');
    if (!flag) throw apiError('unknown flag given');
    flags |= flag;
  }
  return flags;
}

function readNamed(table: Value): Registration {
  if (!(table instanceof LuaTable)) {
    throw apiError(
      `calling ${API} with a single argument is only applicable to Lua table (representing named arguments).`,
    );
  }
  let name: string | undefined;
  let description: string | undefined;
  let main: Script['main'] | undefined;
  let flags = 0;
  for (let at = table.advance(0); at > 0; at = table.advance(at)) {
    const key = toText(table.keyAt(at))?.toLowerCase();
    const value = table.valueAt(at);
    const what = `${key} argument given to ${API}`;
    if (key === 'function_name') name = textOf(value, what);
    else if (key === 'description') description = textOf(value, what);
    else if (key === 'callback') main = callbackOf(value, what);
    else if (key === 'flags') flags = flagsOf(value);
    else if (key === undefined) throw apiError(`named argument key given to ${API} is not a string`);
    else throw apiError(`unknown argument given to ${API}`);
  }
  if (name === undefined) throw apiError(`${API} must get a function name argument`);
  if (!main) throw apiError(`${API} must get a callback argument`);
  return { name, flags, main, description };
}

function readPositional([first, second]: Arguments): Registration {
  const name = textOf(first, `first argument to ${API}`);
  const main = callbackOf(second, `second argument to ${API}`);
  return { name, flags: 0 as ScriptFlag, main, description: undefined };
}

/** `registered` holds those of the library that is being loaded, by name in lower case. */
export function register(registered: Map<string, Registration> | undefined, args: Arguments): void {
  if (!registered) throw apiError(`${API} can only be called on FUNCTION LOAD command`);
  if (args.length < 1 || args.length > 2) throw apiError(`wrong number of arguments to ${API}`);
  const added = args.length === 1 ? readNamed(args[0]) : readPositional(args);
  if (!isValidName(added.name)) throw apiError(NAME_RULE);
  if (registered.has(added.name.toLowerCase())) throw apiError('Function already exists in the library');
  registered.set(added.name.toLowerCase(), added);
}
