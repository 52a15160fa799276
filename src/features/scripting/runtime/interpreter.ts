import { ReplyError } from '../../../base/errors';
import { type Compiled, check, compile } from '../../../lua/compiler';
import type { LateGlobals } from '../../../lua/compiler/unit';
import { Abort, CompileError, LuaError } from '../../../lua/errors';
import {
  createGlobals,
  type Fields,
  leaves,
  readOnly,
  standardLibraries,
  strict,
} from '../../../lua/library';
import { untilNul } from '../../../lua/library/arguments';
import { describe } from '../../../lua/library/base';
import { Machine } from '../../../lua/machine';
import { toText } from '../../../lua/numbers';
import { LuaTable } from '../../../lua/table';
import { type LuaFunction, NO_VALUES, type Results, type Value } from '../../../lua/values';
import type { Host, Offers } from '../host';
import type { Script } from '../script';
import { Calls } from './calls';
import { basicFields, evalFields, runtimeFields } from './redis-table';
import { type LibraryFunction, type Registration, register } from './registration';
import { reserveLine } from './text';
import { Watchdog } from './watchdog';

const LOAD_TIMEOUT_MS = 500;
const EVAL_SOURCE = '@user_script';
const EVAL_SUBJECT = 'script (new function)';

/**
 * Who hands in a library: a client that wrote it, a client that restores a dump, or the server's own files and its
 * primary, which cannot be refused for taking long.
 */
export type Origin = 'client' | 'dump' | 'replay';

/** The error reply for what ended a script. Anything else that was thrown is a bug, and is thrown on. */
export function failureText(machine: Machine, thrown: unknown): string {
  if (thrown instanceof Abort || thrown instanceof ReplyError) return thrown.message;
  if (!(thrown instanceof LuaError)) throw thrown;
  const { value } = thrown;
  const text =
    value instanceof LuaTable
      ? (toText(value.get('err')) ?? 'ERR unknown error')
      : `ERR ${describe(machine, value)}`;
  try {
    reserveLine(machine, text.length);
  } catch (refusal) {
    return failureText(machine, refusal);
  }
  return untilNul(text);
}

function compiling<Result>(subject: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof Abort) throw new ReplyError(error.message);
    throw error instanceof CompileError
      ? new ReplyError(`ERR Error compiling ${subject}: ${error.message}`)
      : error;
  }
}

/** Scripts that were written for Valkey call it `server`. */
function underBothNames(api: LuaTable): Fields {
  return { redis: api, server: api };
}

/** One server's Lua: the machine, and the globals that each kind of script sees. */
export class Interpreter {
  readonly watchdog: Watchdog;
  readonly machine: Machine;
  readonly calls: Calls;
  private readonly evalGlobals: LuaTable;
  private readonly keysAt: number;
  private readonly argsAt: number;
  private readonly functionGlobals: LateGlobals;
  private readonly loadingGlobals: LuaTable;
  /** The metatable of the empty table that libraries have as globals. It leads to one of the two above. */
  private readonly libraryLookup = new LuaTable();
  private readonly libraryGlobals = new LuaTable();
  private registered: Map<string, Registration> | undefined = undefined;

  constructor(engine: Host, { acl, memory }: Offers) {
    this.watchdog = new Watchdog(engine, memory);
    this.machine = new Machine(this.watchdog);
    this.calls = new Calls(engine, this.machine);
    const api = (fields: Fields): Fields =>
      underBothNames(readOnly(LuaTable.of(leaves(this.machine, fields))));
    const standard = standardLibraries(this.machine);
    const runtime = runtimeFields(engine, acl, this.calls);
    this.evalGlobals = createGlobals(this.machine, {
      ...standard,
      ...api({ ...runtime, ...evalFields() }),
      KEYS: false,
      ARGV: false,
    });
    this.keysAt = this.evalGlobals.positionOf('KEYS') as number;
    this.argsAt = this.evalGlobals.positionOf('ARGV') as number;
    this.functionGlobals = {
      table: createGlobals(this.machine, { ...standard, ...api(runtime) }),
      isInForce: true,
    };
    const registerFunction: LuaFunction = (...args) => {
      register(this.registered, args);
      return NO_VALUES;
    };
    const loading = LuaTable.of({
      ...basicFields(engine, this.machine),
      register_function: registerFunction,
    });
    this.loadingGlobals = strict(LuaTable.of(underBothNames(strict(loading))));
    this.libraryLookup.set('__index', this.functionGlobals.table);
    readOnly(this.libraryGlobals).metatable = readOnly(this.libraryLookup);
  }

  checkScript(code: string): void {
    this.watchdog.begin(Infinity, false, false);
    compiling(EVAL_SUBJECT, () => check(this.machine, code, { source: EVAL_SOURCE }));
  }

  compileScript(code: string): Compiled {
    this.watchdog.begin(Infinity, false, false);
    const options = { source: EVAL_SOURCE, globals: this.evalGlobals };
    return compiling(EVAL_SUBJECT, () => compile(this.machine, code, options));
  }

  /** Returns whether the script has ended. */
  start({ kind, main, keepsState }: Script, keys: LuaTable, args: LuaTable): boolean {
    if (keepsState) this.watchdog.checkState();
    if (kind === 'function') return this.machine.start(main, keys, args);
    this.setArguments(keys, args);
    return this.machine.start(main);
  }

  /** Forgets the script, and gives what it returned. */
  finish(): Results {
    this.calls.end();
    this.setArguments(false, false);
    return this.machine.finish();
  }

  /** Runs a library's code, and returns the functions that it registers. */
  loadLibrary(code: string, origin: Origin): LibraryFunction[] {
    const { machine, watchdog } = this;
    const options = {
      source: '@user_function',
      globals: this.libraryGlobals,
      lateGlobals: this.functionGlobals,
      isStored: origin !== 'client',
    };
    watchdog.begin(LOAD_TIMEOUT_MS, origin === 'replay', true);
    const { main, keepsState, bytes } = compiling('function', () => compile(machine, code, options));
    this.registered = new Map();
    this.setLoading(true);
    try {
      watchdog.checkState();
      if (!machine.start(main)) throw new Abort('ERR FUNCTION LOAD timeout');
      return Array.from(this.registered.values(), (it) => ({
        kind: 'function',
        keepsState,
        libraryCodeBytes: bytes,
        ...it,
      }));
    } catch (thrown) {
      throw new ReplyError(`ERR Error registering functions: ${failureText(machine, thrown)}`);
    } finally {
      machine.finish();
      this.setLoading(false);
      this.registered = undefined;
    }
  }

  private setArguments(keys: Value, args: Value): void {
    this.evalGlobals.replaceAt(this.keysAt, keys);
    this.evalGlobals.replaceAt(this.argsAt, args);
  }

  private setLoading(isLoading: boolean): void {
    this.libraryLookup.replaceAt(1, isLoading ? this.loadingGlobals : this.functionGlobals.table);
    this.functionGlobals.isInForce = !isLoading;
  }
}
