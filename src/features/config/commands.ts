import { isUtf8 } from 'node:buffer';
import { toByteString } from '../../base/bytes/byte-string';
import { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import { subcommand } from '../../engine/command';
import { isEnabledFor } from '../../engine/protection';
import type { SettingName } from '../../engine/settings/all';
import { ConfigError, findSetting, settingNames, settingOf } from '../../engine/settings/config';
import { describeSystemError } from '../../engine/settings/lines';
import { NOT_UTF8 } from '../../engine/settings/setting';
import { ADMIN, ON_ALL_NODES } from '../../engine/shared/administration';
import { Listeners } from '../../platform/network/listeners';
import type { Args } from '../../resp/args';
import { AccessControl } from '../acl/access-control';
import { rewriteConfigFile } from './rewrite';

const NO_FILE = new ReplyError('ERR The server is running without a config file');

/** The settings that move the listening sockets, and what Redis says when it cannot. */
const REBINDING_FAILURES: ReadonlyMap<SettingName, string> = new Map([
  ['port', 'Unable to listen on this port. Check server logs.'],
  ['bind', 'Failed to bind to specified addresses.'],
]);

/** By each name and alias that a word asks for, the setting. A plain name keeps the spelling that it was asked in. */
function* settingsAskedBy(word: string): Generator<[shown: string, name: SettingName]> {
  if (!/[*?[]/.test(word)) {
    const name = findSetting(word);
    if (name) yield [word, name];
    return;
  }
  const pattern = Slice.of(word.toLowerCase());
  for (const name of settingNames()) {
    for (const alias of [name, ...(settingOf(name).aliases ?? [])]) {
      if (matchesGlob(pattern, Slice.of(alias))) yield [alias, name];
    }
  }
}

export const configGet = subcommand({
  syntax: 'CONFIG GET parameter [parameter ...]',
  summary: 'Returns the settings whose names match globs.',
  flags: ADMIN,
  run({ engine: { config }, reply }, args) {
    const found = new Map<string, [shown: string, name: SettingName]>();
    for (const word of args.range(2)) {
      for (const [shown, name] of settingsAskedBy(word.toString())) {
        const key = shown.toLowerCase();
        if (!found.has(key) && !settingOf(name).isDirective) found.set(key, [shown, name]);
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

function readChanges(client: Client, args: Args): Map<SettingName, string> {
  const changes = new Map<SettingName, string>();
  for (let i = 2; i < args.count; i += 2) {
    const given = args.text(i);
    const name = findSetting(given);
    if (!name || settingOf(name).isDirective) {
      throw new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${given}'`);
    }
    const { access } = settingOf(name);
    const value = args.bytes(i + 1).toUtf8();
    // Tools write back all that they read, and Redis can change some settings that are fixed here.
    if (access === 'fixed' && value === client.engine.config.format(name)) continue;
    if (access === 'fixed') throw setFailed(given, "can't set immutable config");
    if (access === 'protected' && !isEnabledFor(client, 'enable-protected-configs')) {
      throw setFailed(given, "can't set protected config");
    }
    // The expiry stream copies the content of any key to one that the client chooses.
    if (name.startsWith('expiry-stream') && !client.engine.service(AccessControl).readsAllKeys(client)) {
      throw setFailed(given, 'it needs permission to read all keys');
    }
    if (changes.has(name)) throw setFailed(given, 'duplicate parameter');
    if (!isUtf8(args.bytes(i + 1).view())) throw setFailed(given, NOT_UTF8);
    changes.set(name, value);
  }
  return changes;
}

function update({ engine }: Client, changes: ReadonlyMap<SettingName, string>): void {
  try {
    engine.config.update(changes);
  } catch (error) {
    throw error instanceof ConfigError ? setFailed(error.setting, toByteString(error.reason)) : error;
  }
}

/** Node cannot listen within a call, so the client waits for its reply. */
function updateAndRebind(
  client: Client,
  changes: ReadonlyMap<SettingName, string>,
  moved: SettingName,
): void {
  const { engine } = client;
  const { config, blocking, log } = engine;
  const listeners = engine.service(Listeners);
  if (!client.mayBlock) throw setFailed(moved, 'it cannot be changed inside a transaction');
  if (listeners.isRebinding) throw setFailed(moved, 'another change to it is under way');
  const before = [...changes.keys()].map((name) => [name, config.format(name)] as const);
  update(client, changes);
  const rebinding = listeners
    .rebind(() => engine.turn(() => config.update(before)))
    .catch((error: Error) => {
      log.warn(error.message);
      throw setFailed(moved, REBINDING_FAILURES.get(moved) as string);
    });
  blocking.parkUntil(client, rebinding, () => client.reply.ok());
}

/** The values of secret settings, and of unknown ones, which may be misspelled secret ones. */
function secretValues(args: Args): number[] {
  const indexes: number[] = [];
  for (let i = 2; i + 1 < args.count; i += 2) {
    const name = findSetting(args.text(i));
    if (!name || settingOf(name).secret || settingOf(name).isDirective) indexes.push(i + 1);
  }
  return indexes;
}

export const configSet = subcommand({
  syntax: 'CONFIG SET parameter value [parameter value ...]',
  summary: 'Changes settings: all of them, or none.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  redact: secretValues,
  run(client, args) {
    if (args.count % 2 !== 0) throw SYNTAX_ERROR;
    const changes = readChanges(client, args);
    const moved = [...REBINDING_FAILURES.keys()].find(
      (name) => changes.has(name) && changes.get(name) !== client.engine.config.format(name),
    );
    if (moved) return updateAndRebind(client, changes, moved);
    update(client, changes);
    client.reply.ok();
  },
});

export const configRewrite = subcommand({
  syntax: 'CONFIG REWRITE',
  summary: 'Writes the current settings, and users, to the config file.',
  flags: ADMIN,
  tips: ON_ALL_NODES,
  run({ engine, reply }) {
    const { config } = engine;
    if (!config.file) throw NO_FILE;
    try {
      rewriteConfigFile(config, config.get('aclfile') ? [] : engine.service(AccessControl).describeUsers());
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
  run({ engine, reply }) {
    engine.resetStats();
    reply.ok();
  },
});
