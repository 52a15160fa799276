import { ReplyError } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import { Slice } from '../../base/slice';
import type { Client } from '../../engine/client';
import { Flag, subcommand } from '../../engine/command';
import { subcommandSyntaxError } from '../../engine/registry';
import { dumpLibraries, restoreLibraries } from '../../rdb/payload';
import type { Args } from '../../resp/args';
import type { ReplyWriter } from '../../resp/writer';
import { FunctionLibraries, type Library, type LoadPolicy } from '../../scripting/libraries';
import { busyError, ScriptRunner } from '../../scripting/runner';
import { flagNames } from '../../scripting/script';
import { hasValidFlushMode, killCommand } from './shared';

const WRITES = Flag.Write | Flag.NoScript;
const EVERY_SHARD = ['request_policy:all_shards', 'response_policy:all_succeeded'];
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
  tips: EVERY_SHARD,
  run(client, args) {
    const last = args.count - 1;
    const unknown = args.range(2, last).find((word) => !word.is('REPLACE'));
    if (unknown) throw new ReplyError(`ERR Unknown option given: ${unknown}`);
    client.reply.text(librariesOf(client).load(args.text(last), last > 2));
    changed(client);
  },
});

export const functionDelete = subcommand({
  syntax: 'FUNCTION DELETE library-name',
  summary: 'Removes a library and its functions.',
  flags: WRITES,
  tips: EVERY_SHARD,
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
  tips: EVERY_SHARD,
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
  tips: EVERY_SHARD,
  run(client, args) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const policy = args.count === 3 ? 'append' : POLICIES.find((it) => args.is(3, it.toUpperCase()));
    if (!policy)
      throw new ReplyError(
        'ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.',
      );
    librariesOf(client).restore(restoreLibraries(args.bytes(2)), policy);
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
      throw new ReplyError(`ERR Unknown argument ${args.text(i)}`);
    else if (++i === args.count) throw new ReplyError('ERR library name argument was not given');
    else pattern = Slice.of(args.text(i).toLowerCase());
  }
  return { pattern, withCode };
}

function writeTexts(reply: ReplyWriter, ...texts: string[]): void {
  for (const text of texts) reply.text(text);
}

function describeLibrary(reply: ReplyWriter, { name, source, functions }: Library, withCode: boolean): void {
  reply.map(withCode ? 4 : 3);
  writeTexts(reply, 'library_name', name, 'engine', ENGINE, 'functions');
  reply.array(functions.length);
  for (const { name, description, flags } of functions) {
    reply.map(3);
    writeTexts(reply, 'name', name, 'description');
    if (description === undefined) reply.nil();
    else reply.text(description);
    reply.text('flags');
    reply.set(flagNames(flags).length);
    for (const flag of flagNames(flags)) reply.simple(flag);
  }
  if (withCode) writeTexts(reply, 'library_code', source);
}

export const functionList = subcommand({
  syntax: 'FUNCTION LIST [LIBRARYNAME library-name-pattern] [WITHCODE]',
  summary: 'Describes the libraries and their functions.',
  flags: Flag.NoScript,
  tips: ['nondeterministic_output_order'],
  run(client, args) {
    const { pattern, withCode } = readListOptions(args);
    const found = [...librariesOf(client).libraries.values()].filter(
      ({ name }) => !pattern || matchesGlob(pattern, Slice.of(name.toLowerCase())),
    );
    client.reply.array(found.length);
    for (const library of found) describeLibrary(client.reply, library, withCode);
  },
});

function describeRunning({ engine, reply }: Client): void {
  const runner = engine.service(ScriptRunner);
  if (!runner.running) return reply.nil();
  const { script, args } = runner.running;
  if (script.kind === 'eval') throw busyError(script);
  reply.map(3);
  writeTexts(reply, 'name', script.name, 'command');
  reply.texts(args.range(0).map(String));
  reply.text('duration_ms');
  reply.integer(Math.floor(runner.interpreter.watchdog.runningMs));
}

export const functionStats = subcommand({
  syntax: 'FUNCTION STATS',
  summary: 'Describes the running function, and counts the loaded ones.',
  flags: Flag.NoScript | Flag.AllowBusy,
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
  run(client) {
    const { reply } = client;
    const { libraries, functionCount } = librariesOf(client);
    reply.map(2);
    reply.text('running_script');
    describeRunning(client);
    reply.text('engines');
    reply.map(1);
    reply.text(ENGINE);
    reply.map(2);
    reply.text('libraries_count');
    reply.integer(libraries.size);
    reply.text('functions_count');
    reply.integer(functionCount);
  },
});

export const functionKill = killCommand('FUNCTION', 'function');
