import type { Client } from '../../../engine/client';
import { Flag } from '../../../engine/command';
import { type Deferred, lazyCommand } from '../../../engine/modules/lazy';
import type { Args } from '../../../resp/args';
import type { Scripts } from '../runtime/scripts';
import { parseScript, requestFlags, type ScriptFlag } from '../script';

const RUNS_SCRIPT = Flag.NoScript | Flag.Stale | Flag.SkipMonitor | Flag.NoMandatoryKeys | Flag.Wrapper;
/** One of the ways in which a request names its script. */
interface Naming {
  readonly parameter: string;
  /** Undefined where running the request will fail. */
  flagsOf(client: Client, args: Args, scripts: Scripts | undefined): ScriptFlag | undefined;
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
};

const BY_DIGEST: Naming = {
  parameter: 'sha1',
  flagsOf(client, args, scripts) {
    const script = scripts?.cache.find(args.bytes(1));
    if (script && client.transaction?.isRunning === false) scripts?.cache.compileAhead(script);
    return script?.flags;
  },
};

const BY_NAME: Naming = {
  parameter: 'function',
  flagsOf: (_client, args, scripts) => scripts?.libraries.named(args.bytes(1))?.flags,
};

function runner(name: string, naming: Naming, summary: string): Deferred<Scripts> {
  const isReadOnly = name.endsWith('_RO');
  const flags = isReadOnly ? RUNS_SCRIPT | Flag.ReadOnly : RUNS_SCRIPT;
  return lazyCommand({
    syntax: `${name} ${naming.parameter} numkeys [key [key ...]] [arg [arg ...]]`,
    summary,
    flags,
    keys: isReadOnly ? 'RO access' : 'RW access update',
    flagsFor(client, args, { loaded }) {
      const declared = naming.flagsOf(client, args, loaded);
      return declared === undefined ? flags : requestFlags(flags, declared);
    },
  });
}

export const evalScript = runner('EVAL', BY_SOURCE, 'Runs a Lua script.');
export const evalRo = runner('EVAL_RO', BY_SOURCE, 'Runs a Lua script that may not write.');
export const evalsha = runner('EVALSHA', BY_DIGEST, 'Runs a cached script, named by its SHA-1 digest.');
export const evalshaRo = runner('EVALSHA_RO', BY_DIGEST, 'Runs a cached script that may not write.');
export const fcall = runner('FCALL', BY_NAME, "Runs a library's function.");
export const fcallRo = runner('FCALL_RO', BY_NAME, "Runs a library's function that is flagged no-writes.");
