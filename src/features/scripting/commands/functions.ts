import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { matchesGlob } from '../../../base/glob';
import type { Client } from '../../../engine/client';
import { Flag, subcommand } from '../../../engine/command';
import { echo, subcommandSyntaxError } from '../../../engine/commands/registry';
import { ON_ALL_SHARDS, REPORT_BY_SHARD, UNORDERED } from '../../../engine/shared/administration';
import { Status, type Structure, writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { dumpLibraries, restoreLibraries } from '../../../store/rdb/payload';
import { FunctionLibraries, type Library, type LoadPolicy } from '../libraries';
import { busyError, ScriptRunner } from '../runner';
import { flagNames } from '../script';
import { hasValidFlushMode, killCommand } from './shared';

const WRITES = Flag.Write | Flag.NoScript;
const POLICIES: readonly LoadPolicy[] = ['append', 'replace', 'flush'];
const ENGINE = 'LUA';

function librariesOf({ engine }: Client): FunctionLibraries {
  return engine.service(FunctionLibraries);
}

/** Libraries are part of the data: a change is propagated, and counts towards the next snapshot. */
function changed({ engine }: Client): void {
  engine.keyspace.changes++;
}

export const functionLoad = subcommand({
  syntax: 'FUNCTION LOAD [REPLACE] function-code',
  summary: 'Loads a library of functions, and returns its name.',
  flags: WRITES | Flag.DenyOom,
  tips: ON_ALL_SHARDS,
  run(client, args) {
    const last = args.count - 1;
    const unknown = args.range(2, last).find((word) => !word.is('REPLACE'));
    if (unknown) throw new ReplyError(`ERR Unknown option given: ${echo(unknown)}`);
    const origin = client.isReplaying ? 'replay' : 'client';
    client.reply.text(librariesOf(client).load(args.text(last), origin, last > 2));
    changed(client);
  },
});

export const functionDelete = subcommand({
  syntax: 'FUNCTION DELETE library-name',
  summary: 'Removes a library and its functions.',
  flags: WRITES,
  tips: ON_ALL_SHARDS,
  run(client, args) {
    if (!librariesOf(client).delete(args.text(2))) throw new ReplyError('ERR Library not found');
    changed(client);
    client.reply.ok();
  },
});

export const functionFlush = subcommand({
  syntax: 'FUNCTION FLUSH [ASYNC | SYNC]',
  summary: 'Removes all libraries.',
  flags: WRITES,
  tips: ON_ALL_SHARDS,
  run(client, args) {
    if (args.count > 3) throw subcommandSyntaxError(args);
    if (!hasValidFlushMode(args)) throw new ReplyError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
    librariesOf(client).clear();
    changed(client);
    client.reply.ok();
  },
});

export const functionDump = subcommand({
  syntax: 'FUNCTION DUMP',
  summary: 'Serialises all libraries, for FUNCTION RESTORE.',
  flags: Flag.NoScript,
  run: (client) => client.reply.bulk(Slice.of(dumpLibraries(librariesOf(client).sources()))),
});

export const functionRestore = subcommand({
  syntax: 'FUNCTION RESTORE serialized-value [FLUSH | APPEND | REPLACE]',
  summary: 'Loads the libraries of a FUNCTION DUMP: all of them, or none.',
  flags: WRITES | Flag.DenyOom,
  tips: ON_ALL_SHARDS,
  run(client, args) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const policy = args.count === 3 ? 'append' : POLICIES.find((it) => args.is(3, it.toUpperCase()));
    if (!policy)
      throw new ReplyError(
        'ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.',
      );
    librariesOf(client).restore(
      restoreLibraries(args.bytes(2)),
      policy,
      client.isReplaying ? 'replay' : 'dump',
    );
    changed(client);
    client.reply.ok();
  },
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
  run(client, args) {
    const { pattern, withCode } = readListOptions(args);
    const found = [...librariesOf(client).libraries.values()].filter(
      ({ name }) => !pattern || matchesGlob(pattern, Slice.of(name.toLowerCase())),
    );
    writeStructure(
      client.reply,
      found.map((library) => describeLibrary(library, withCode)),
    );
  },
});

function describeRunning({ engine }: Client): Structure {
  const { running, interpreter } = engine.service(ScriptRunner);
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
  run(client) {
    const { libraries, functionCount } = librariesOf(client);
    writeStructure(client.reply, {
      running_script: describeRunning(client),
      engines: { [ENGINE]: { libraries_count: libraries.size, functions_count: functionCount } },
    });
  },
});

export const functionKill = killCommand('FUNCTION', 'function');
