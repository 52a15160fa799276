import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import { Slice } from '../../base/slice';
import { ConfigError, findSetting, settingNames, settingOf } from '../../config/config';
import type { SettingName } from '../../config/settings';
import { DATALESS, Flag, subcommand } from '../../engine/command';
import { isEnabledFor } from '../../engine/protection';

const ADMIN = Flag.Admin | Flag.NoScript | DATALESS;

function isVisible(name: SettingName): boolean {
  return !settingOf(name).isDirective;
}

export const configGet = subcommand({
  syntax: 'CONFIG GET parameter [parameter ...]',
  summary: 'Returns the settings whose names match globs.',
  flags: ADMIN,
  run({ engine: { config }, reply }, args) {
    const found = new Map<string, SettingName>();
    for (const word of args.range(2)) {
      const pattern = Slice.of(word.toString().toLowerCase());
      for (const name of settingNames().filter(isVisible)) {
        for (const alias of [name, ...(settingOf(name).aliases ?? [])]) {
          if (matchesGlob(pattern, Slice.of(alias))) found.set(alias, name);
        }
      }
    }
    reply.map(found.size);
    for (const [alias, name] of found) {
      reply.text(alias);
      reply.utf8(config.format(name));
    }
  },
});

function setFailed(name: string, reason: string): ReplyError {
  return new ReplyError(`ERR CONFIG SET failed (possibly related to argument '${name}') - ${reason}`);
}

export const configSet = subcommand({
  syntax: 'CONFIG SET parameter value [parameter value ...]',
  summary: 'Changes settings: all of them, or none.',
  flags: ADMIN,
  run(client, args) {
    if (args.count % 2 !== 0) throw SYNTAX_ERROR;
    const changes = new Map<SettingName, string>();
    for (let i = 2; i < args.count; i += 2) {
      const given = args.text(i);
      const name = findSetting(given);
      if (!name)
        throw new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${given}'`);
      const { access } = settingOf(name);
      if (access === 'fixed') throw setFailed(given, "can't set immutable config");
      if (access === 'protected' && !isEnabledFor(client, 'enable-protected-configs')) {
        throw setFailed(given, "can't set protected config");
      }
      if (changes.has(name)) throw setFailed(given, 'duplicate parameter');
      changes.set(name, args.bytes(i + 1).toUtf8());
    }
    try {
      client.engine.config.update(changes);
    } catch (error) {
      throw error instanceof ConfigError ? setFailed(error.setting, error.reason) : error;
    }
    client.reply.ok();
  },
});

export const configResetstat = subcommand({
  syntax: 'CONFIG RESETSTAT',
  summary: "Sets INFO's counters to zero.",
  flags: ADMIN,
  run({ engine, reply }) {
    engine.resetStats();
    reply.ok();
  },
});
