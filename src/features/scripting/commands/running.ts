import { NOT_AN_INTEGER, ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { type CachedScript, DIGEST_CHARS, ScriptCache } from '../cache';
import { FunctionLibraries } from '../libraries';
import { ScriptRunner } from '../runner';
import { readText } from '../runtime/text';
import { FIRST_KEY, parseScript, requestFlags, type Script, type ScriptFlag } from '../script';

const RUNS_SCRIPT = Flag.NoScript | Flag.Stale | Flag.SkipMonitor | Flag.NoMandatoryKeys | Flag.Wrapper;
const NO_SCRIPT = new ReplyError('NOSCRIPT No matching script. Please use EVAL.');
const NO_FUNCTION = new ReplyError('ERR Function not found');
const BAD_KEY_COUNT = new ReplyError('ERR Bad number of keys provided');
const TOO_MANY_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const NEGATIVE_KEYS = new ReplyError("ERR Number of keys can't be negative");

/** One of the ways in which a request names its script. */
interface Naming {
  readonly parameter: string;
  /** Undefined where running the request will fail. */
  flagsOf(client: Client, args: Args): ScriptFlag | undefined;
  run(client: Client, args: Args, isReadOnly: boolean): void;
}

function keyCount(args: Args, error: ReplyError = NOT_AN_INTEGER): number {
  const count = args.integer(2, error);
  if (count > args.count - FIRST_KEY) throw TOO_MANY_KEYS;
  if (count < 0) throw NEGATIVE_KEYS;
  return count;
}

function run(client: Client, script: Script, args: Args, keys: number, isReadOnly: boolean): void {
  client.engine.service(ScriptRunner).run(client, script, args, keys, isReadOnly);
}

/** For a script that is being queued: inside EXEC time stands still, and compiling would come off every TTL. */
function compileAhead(client: Client, script: CachedScript): void {
  try {
    client.engine.service(ScriptCache).use(script);
  } catch (error) {
    // EXEC meets it again, and reports it.
    if (!(error instanceof ReplyError)) throw error;
  }
}

const BY_SOURCE: Naming = {
  parameter: 'script',
  flagsOf(_client, args) {
    const source = args.bytes(1);
    try {
      return parseScript(source.length > 0 && source.part(0, 1).is('#') ? source.toString() : '').flags;
    } catch {
      return undefined;
    }
  },
  run(client, args, isReadOnly) {
    const keys = keyCount(args);
    run(client, client.engine.service(ScriptCache).forEval(args.text(1)), args, keys, isReadOnly);
  },
};

const BY_DIGEST: Naming = {
  parameter: 'sha1',
  flagsOf(client, args) {
    const script = client.engine.service(ScriptCache).find(args.bytes(1));
    if (script && client.transaction?.isRunning === false) compileAhead(client, script);
    return script?.flags;
  },
  run(client, args, isReadOnly) {
    if (args.bytes(1).length !== DIGEST_CHARS) throw NO_SCRIPT;
    const keys = keyCount(args);
    const cache = client.engine.service(ScriptCache);
    const script = cache.find(args.bytes(1));
    if (!script) throw NO_SCRIPT;
    run(client, cache.use(script), args, keys, isReadOnly);
  },
};

function functionName(args: Args): string {
  const { block, start, length } = args.bytes(1);
  return readText(block, start, length);
}

const BY_NAME: Naming = {
  parameter: 'function',
  flagsOf: ({ engine }, args) => engine.service(FunctionLibraries).find(functionName(args))?.flags,
  run(client, args, isReadOnly) {
    const script = client.engine.service(FunctionLibraries).find(functionName(args));
    if (!script) throw NO_FUNCTION;
    run(client, script, args, keyCount(args, BAD_KEY_COUNT), isReadOnly);
  },
};

function runner(name: string, naming: Naming, summary: string): Declared {
  const isReadOnly = name.endsWith('_RO');
  const flags = isReadOnly ? RUNS_SCRIPT | Flag.ReadOnly : RUNS_SCRIPT;
  return command({
    syntax: `${name} ${naming.parameter} numkeys [key [key ...]] [arg [arg ...]]`,
    summary,
    flags,
    keys: isReadOnly ? 'RO access' : 'RW access update',
    flagsFor(client, args) {
      const declared = naming.flagsOf(client, args);
      return declared === undefined ? flags : requestFlags(flags, declared);
    },
    run: (client, args) => naming.run(client, args, isReadOnly),
  });
}

export const evalScript = runner('EVAL', BY_SOURCE, 'Runs a Lua script.');
export const evalRo = runner('EVAL_RO', BY_SOURCE, 'Runs a Lua script that may not write.');
export const evalsha = runner('EVALSHA', BY_DIGEST, 'Runs a cached script, named by its SHA-1 digest.');
export const evalshaRo = runner('EVALSHA_RO', BY_DIGEST, 'Runs a cached script that may not write.');
export const fcall = runner('FCALL', BY_NAME, "Runs a library's function.");
export const fcallRo = runner('FCALL_RO', BY_NAME, "Runs a library's function that is flagged no-writes.");
