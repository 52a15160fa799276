import { ReplyError } from '../base/errors';
import type { Engine } from '../engine/engine';
import { type CompileOptions, compile } from '../lua/compiler';
import type { LateGlobals } from '../lua/compiler/unit';
import { Abort, CompileError, LuaError } from '../lua/errors';
import { createGlobals, type Fields, leaves, readOnly, standardLibraries, strict } from '../lua/library';
import { untilNul } from '../lua/library/arguments';
import { describe } from '../lua/library/base';
import { Machine } from '../lua/machine';
import { toText } from '../lua/numbers';
import { LuaTable } from '../lua/table';
import { type LuaFunction, NO_VALUES } from '../lua/values';
import { Calls } from './calls';
import { basicFields, evalFields, runtimeFields } from './redis-table';
import { type LibraryFunction, register } from './registration';
import type { Script } from './script';
import { Watchdog } from './watchdog';

const LOAD_TIMEOUT_MS = 500;

/** The error reply for what ended a script. Anything else that was thrown is a bug, and is thrown on. */
export function failureText(machine: Machine, thrown: unknown): string {
  if (thrown instanceof Abort || thrown instanceof ReplyError) return thrown.message;
  if (!(thrown instanceof LuaError)) throw thrown;
  const { value } = thrown;
  if (!(value instanceof LuaTable)) return untilNul(`ERR ${describe(machine, value)}`);
  return untilNul(toText(value.get('err')) ?? 'ERR unknown error');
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
  private registered: Map<string, LibraryFunction> | undefined = undefined;

  constructor(engine: Engine) {
    this.watchdog = new Watchdog(engine);
    this.machine = new Machine(this.watchdog);
    this.calls = new Calls(engine, this.machine);
    const redis = (fields: Fields): LuaTable => readOnly(LuaTable.of(leaves(this.machine, fields)));
    const standard = standardLibraries(this.machine);
    const runtime = runtimeFields(engine, this.calls);
    this.evalGlobals = createGlobals(this.machine, {
      ...standard,
      redis: redis({ ...runtime, ...evalFields() }),
      KEYS: false,
      ARGV: false,
    });
    this.keysAt = this.evalGlobals.positionOf('KEYS') as number;
    this.argsAt = this.evalGlobals.positionOf('ARGV') as number;
    this.functionGlobals = {
      table: createGlobals(this.machine, { ...standard, redis: redis(runtime) }),
      isInForce: true,
    };
    const registerFunction: LuaFunction = (...args) => {
      register(this.registered, args);
      return NO_VALUES;
    };
    const loading = LuaTable.of({ ...basicFields(engine), register_function: registerFunction });
    this.loadingGlobals = strict(LuaTable.with('redis', strict(loading)));
    this.libraryLookup.set('__index', this.functionGlobals.table);
    readOnly(this.libraryGlobals).metatable = readOnly(this.libraryLookup);
  }

  compileScript(code: string): LuaFunction {
    return this.compile(code, { source: '@user_script', globals: this.evalGlobals }, 'script (new function)');
  }

  /** Returns whether the script has ended. */
  start({ kind, main }: Script, keys: LuaTable, args: LuaTable): boolean {
    if (kind === 'function') return this.machine.start(main, keys, args);
    this.evalGlobals.replaceAt(this.keysAt, keys);
    this.evalGlobals.replaceAt(this.argsAt, args);
    return this.machine.start(main);
  }

  /** Runs a library's code, and returns the functions that it registers. */
  loadLibrary(code: string, isStored: boolean): LibraryFunction[] {
    const options = {
      source: '@user_function',
      globals: this.libraryGlobals,
      lateGlobals: this.functionGlobals,
      isLenient: isStored,
    };
    const main = this.compile(code, options, 'function');
    this.registered = new Map();
    this.setLoading(true);
    this.watchdog.begin(LOAD_TIMEOUT_MS);
    try {
      if (!this.machine.start(main)) throw new Abort('ERR FUNCTION LOAD timeout');
      return [...this.registered.values()];
    } catch (thrown) {
      throw new ReplyError(`ERR Error registering functions: ${failureText(this.machine, thrown)}`);
    } finally {
      this.machine.finish();
      this.setLoading(false);
      this.registered = undefined;
    }
  }

  private setLoading(isLoading: boolean): void {
    this.libraryLookup.replaceAt(1, isLoading ? this.loadingGlobals : this.functionGlobals.table);
    this.functionGlobals.isInForce = !isLoading;
  }

  private compile(code: string, options: CompileOptions, what: string): LuaFunction {
    try {
      return compile(this.machine, code, options);
    } catch (error) {
      throw error instanceof CompileError
        ? new ReplyError(`ERR Error compiling ${what}: ${error.message}`)
        : error;
    }
  }
}
