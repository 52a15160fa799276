import { isUtf8 } from 'node:buffer';
import { toByteString } from '../../base/bytes/byte-string';
import { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import { subcommand } from '../../engine/command';
import { ConfigError } from '../../engine/settings/config';
import { describeSystemError } from '../../engine/settings/lines';
import { NOT_UTF8 } from '../../engine/settings/setting';
import type { SettingTable } from '../../engine/settings/table';
import { ADMIN, isEnabledFor, ON_ALL_NODES } from '../../engine/shared/administration';
import type { Args } from '../../resp/args';
import type { Context, Host } from './host';
import { rewriteConfigFile } from './rewrite';

const NO_FILE = new ReplyError('ERR The server is running without a config file');

/** By each name and alias that a word asks for, the setting. A plain name keeps the spelling that it was asked in. */
function* settingsAskedBy(table: SettingTable, word: string): Generator<[shown: string, name: string]> {
  if (!/[*?[]/.test(word)) {
    const name = table.find(word);
    if (name) yield [word, name];
    return;
  }
  const pattern = Slice.of(word.toLowerCase());
  for (const name of table.names.filter((it) => !table.of(it).isHidden)) {
    for (const alias of [name, ...(table.of(name).aliases ?? [])]) {
      if (matchesGlob(pattern, Slice.of(alias))) yield [alias, name];
    }
  }
}

export const configGet = subcommand({
  syntax: 'CONFIG GET parameter [parameter ...]',
  summary: 'Returns the settings whose names match globs.',
  flags: ADMIN,
  run({ reply }, args, { engine: { config } }: Context) {
    const { table } = config;
    const found = new Map<string, [shown: string, name: string]>();
    for (const word of args.range(2)) {
      for (const [shown, name] of settingsAskedBy(table, word.toString())) {
        const key = shown.toLowerCase();
        if (!found.has(key) && !table.of(name).isDirective) found.set(key, [shown, name]);
      }
    }
    reply.map(found.size);
    for (const [shown, name] of found.values()) {
      reply.text(shown);
      reply.utf8(config.format(name));
    }
  },
});

function setFailed(name: string, reason: string): ReplyError {
  return new ReplyError(`ERR CONFIG SET failed (possibly related to argument '${name}') - ${reason}`);
}

function readChanges({ engine: { config }, acl }: Context, client: Client, args: Args): Map<string, string> {
  const { table } = config;
  const changes = new Map<string, string>();
  for (let i = 2; i < args.count; i += 2) {
    const given = args.text(i);
    const name = table.find(given);
    if (!name || table.of(name).isDirective) {
      throw new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${given}'`);
    }
    const { access, exposesKeys } = table.of(name);
    const value = args.bytes(i + 1).toUtf8();
    // Tools write back all that they read, and Redis can change some settings that are fixed here.
    if (access === 'fixed' && value === config.format(name)) continue;
    if (access === 'fixed') throw setFailed(given, "can't set immutable config");
    if (access === 'protected' && !isEnabledFor(client, config.get('enable-protected-configs'))) {
      throw setFailed(given, "can't set protected config");
    }
    if (exposesKeys && !acl.readsAllKeys(client)) {
      throw setFailed(given, 'it needs permission to read all keys');
    }
    if (changes.has(name)) throw setFailed(given, 'duplicate parameter');
    if (!isUtf8(args.bytes(i + 1).view())) throw setFailed(given, NOT_UTF8);
    changes.set(name, value);
  }
  return changes;
}

function update(engine: Host, changes: ReadonlyMap<string, string>): void {
  try {
    engine.config.update(changes);
  } catch (error) {
    throw error instanceof ConfigError ? setFailed(error.setting, toByteString(error.reason)) : error;
  }
}

/** Node cannot listen within a call, so the client waits for its reply. */
function updateAndRebind(
  { engine, network }: Context,
  client: Client,
  changes: ReadonlyMap<string, string>,
  moved: string,
): void {
  const { config, blocking, log } = engine;

  if (!client.mayBlock) throw setFailed(moved, 'it cannot be changed inside a transaction');
  if (network.isRebinding) throw setFailed(moved, 'another change to it is under way');
  const before = [...changes.keys()].map((name) => [name, config.format(name)] as const);
  update(engine, changes);
  const rebinding = network
    .rebind(() => engine.turn(() => config.update(before)))
    .catch((error: Error) => {
      log.warn(error.message);
      throw setFailed(moved, network.rebindingFailures.get(moved) as string);
    });
  blocking.parkUntil(client, rebinding, () => client.reply.ok());
}

/** The values of secret settings, and of unknown ones, which may be misspelled secret ones. */
function secretValues(args: Args, { engine }: Context): number[] {
  const { table } = engine.config;
  const indexes: number[] = [];
  for (let i = 2; i + 1 < args.count; i += 2) {
    const name = table.find(args.text(i));
    if (!name || table.of(name).secret || table.of(name).isDirective) indexes.push(i + 1);
  }
  return indexes;
}

export const configSet = subcommand({
  syntax: 'CONFIG SET parameter value [parameter value ...]',
  summary: 'Changes settings: all of them, or none.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  redact: secretValues,
  run(client, args, context: Context) {
    const { engine, network } = context;
    if (args.count % 2 !== 0) throw SYNTAX_ERROR;
    const changes = readChanges(context, client, args);
    const moved = [...network.rebindingFailures.keys()].find(
      (name) => changes.has(name) && changes.get(name) !== engine.config.format(name),
    );
    if (moved) return updateAndRebind(context, client, changes, moved);
    update(engine, changes);
    client.reply.ok();
  },
});

export const configRewrite = subcommand({
  syntax: 'CONFIG REWRITE',
  summary: 'Writes the current settings, and users, to the config file.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  run({ reply }, _args, { engine, acl }: Context) {
    const { config } = engine;
    if (!config.file) throw NO_FILE;
    try {
      rewriteConfigFile(config, acl.configLines());
    } catch (error) {
      throw new ReplyError(`ERR Rewriting config file: ${toByteString(describeSystemError(error))}`);
    }
    reply.ok();
  },
});

export const configResetstat = subcommand({
  syntax: 'CONFIG RESETSTAT',
  summary: "Sets INFO's counters to zero.",
  flags: ADMIN,
  tips: ON_ALL_NODES,
  run({ reply }, _args, { engine }: Context) {
    engine.resetStats();
    reply.ok();
  },
});
