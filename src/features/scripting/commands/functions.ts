import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { matchesGlob } from '../../../base/glob';
import { Flag, subcommand } from '../../../engine/command';
import { echo, subcommandSyntaxError } from '../../../engine/commands/registry';
import { lazySubcommand } from '../../../engine/modules/lazy';
import { ON_ALL_SHARDS, REPORT_BY_SHARD, UNORDERED } from '../../../engine/shared/administration';
import { Status, type Structure, writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { dumpLibraries } from '../../../store/rdb/payload';
import type { Library } from '../runtime/libraries';
import type { ScriptRunner } from '../runtime/runner';
import type { Scripting } from '../runtime/scripts';
import { busyError, flagNames, librariesChanged } from '../script';
import { hasValidFlushMode, killCommand } from './shared';

const WRITES = Flag.Write | Flag.NoScript;
const ENGINE = 'LUA';

export const functionLoad = lazySubcommand({
  syntax: 'FUNCTION LOAD [REPLACE] function-code',
  summary: 'Loads a library of functions, and returns its name.',
  flags: WRITES | Flag.DenyOom,
  tips: ON_ALL_SHARDS,
});

export const functionDelete = subcommand({
  syntax: 'FUNCTION DELETE library-name',
  summary: 'Removes a library and its functions.',
  flags: WRITES,
  tips: ON_ALL_SHARDS,
  run(client, args, { loaded }: Scripting) {
    if (!loaded?.libraries.delete(args.text(2))) throw new ReplyError('ERR Library not found');
    librariesChanged(client);
    client.reply.ok();
  },
});

export const functionFlush = subcommand({
  syntax: 'FUNCTION FLUSH [ASYNC | SYNC]',
  summary: 'Removes all libraries.',
  flags: WRITES,
  tips: ON_ALL_SHARDS,
  run(client, args, { loaded }: Scripting) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    if (!hasValidFlushMode(args)) throw new ReplyError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
    loaded?.libraries.clear();
    librariesChanged(client);
    client.reply.ok();
  },
});

export const functionDump = subcommand({
  syntax: 'FUNCTION DUMP',
  summary: 'Serialises all libraries, for FUNCTION RESTORE.',
  flags: Flag.NoScript,
  run: ({ reply }, _args, { loaded }: Scripting) =>
    reply.bulk(Slice.of(dumpLibraries(loaded?.libraries.sources() ?? []))),
});

export const functionRestore = lazySubcommand({
  syntax: 'FUNCTION RESTORE serialized-value [FLUSH | APPEND | REPLACE]',
  summary: 'Loads the libraries of a FUNCTION DUMP: all of them, or none.',
  flags: WRITES | Flag.DenyOom,
  tips: ON_ALL_SHARDS,
});

function readListOptions(args: Args): { pattern: Slice | undefined; withCode: boolean } {
  let pattern: Slice | undefined;
  let withCode = false;
  for (let i = 2; i < args.count; i++) {
    if (!withCode && args.is(i, 'WITHCODE')) withCode = true;
    else if (pattern || !args.is(i, 'LIBRARYNAME'))
      throw new ReplyError(`ERR Unknown argument ${echo(args.bytes(i))}`);
    else if (++i === args.count) throw new ReplyError('ERR library name argument was not given');
    else pattern = Slice.of(args.text(i).toLowerCase());
  }
  return { pattern, withCode };
}

function describeLibrary(library: Library, withCode: boolean): Structure {
  return {
    library_name: library.name,
    engine: ENGINE,
    functions: library.functions.map(({ name, description = null, flags }) => ({
      name,
      description,
      flags: new Set(flagNames(flags).map((flag) => new Status(flag))),
    })),
    library_code: withCode ? library.source : undefined,
  };
}

export const functionList = subcommand({
  syntax: 'FUNCTION LIST [LIBRARYNAME library-name-pattern] [WITHCODE]',
  summary: 'Describes the libraries and their functions.',
  flags: Flag.NoScript,
  tips: [UNORDERED],
  run(client, args, { loaded }: Scripting) {
    const { pattern, withCode } = readListOptions(args);
    const found = [...(loaded?.libraries.byName.values() ?? [])].filter(
      ({ name }) => !pattern || matchesGlob(pattern, Slice.of(name.toLowerCase())),
    );
    writeStructure(
      client.reply,
      found.map((library) => describeLibrary(library, withCode)),
    );
  },
});

function describeRunning({ running, interpreter }: ScriptRunner): Structure {
  if (!running) return null;
  const { script, args } = running;
  if (script.kind === 'eval') throw busyError(script);
  return {
    name: script.name,
    command: args.range(0).map(String),
    duration_ms: Math.floor(interpreter.watchdog.runningMs),
  };
}

export const functionStats = subcommand({
  syntax: 'FUNCTION STATS',
  summary: 'Describes the running function, and counts the loaded ones.',
  flags: Flag.NoScript | Flag.AllowBusy,
  tips: REPORT_BY_SHARD,
  run({ reply }, _args, { loaded }: Scripting) {
    const counts = {
      libraries_count: loaded?.libraries.byName.size ?? 0,
      functions_count: loaded?.libraries.functionCount ?? 0,
    };
    writeStructure(reply, {
      running_script: loaded ? describeRunning(loaded.runner) : null,
      engines: { [ENGINE]: counts },
    });
  },
});

export const functionKill = killCommand('FUNCTION', 'function');
