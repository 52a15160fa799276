import type { ValueType } from '../../store/entries/value-type';
import { type Member, Registry } from '../commands/registry';
import { CORE_SETTINGS } from '../settings/core';
import type { Setting, Settings } from '../settings/setting';
import { SettingTable } from '../settings/table';
import type { ListedModule } from './declaration';

function* commandsOf(modules: readonly ListedModule[]): Generator<Member> {
  for (const [
    moduleId,
    { name, group = name, categories = [], commands = {}, listing },
  ] of modules.entries()) {
    const family = { moduleId, group, categories, listedAs: listing?.name };
    for (const declared of Object.values(commands)) yield { declared, family };
  }
}

function settingsOf(modules: readonly ListedModule[]): Settings {
  const all: Record<string, Setting<unknown>> = { ...CORE_SETTINGS };
  for (const [name, setting] of modules.flatMap(({ settings = {} }) =>
    Object.entries(settings as Settings),
  )) {
    if (Object.hasOwn(all, name)) throw new Error(`Two settings are named ${name}`);
    all[name] = setting;
  }
  return all;
}

/** What a list of modules declares, gathered once for all the servers that have that list. */
export class Catalog {
  readonly registry: Registry;
  readonly settings: SettingTable;
  readonly types: readonly ValueType[];
  /** The settings that `Storage.limits` has. */
  readonly limitNames: readonly string[];

  constructor(readonly modules: readonly ListedModule[]) {
    this.registry = new Registry(commandsOf(modules));
    this.settings = new SettingTable(settingsOf(modules), () =>
      modules.map((it) => it.foreignSettings?.() ?? {}),
    );
    this.types = [...new Set(modules.flatMap(({ types = [] }) => types))];
    this.limitNames = [
      ...modules.flatMap(({ types, settings = {} }) => (types ? Object.keys(settings) : [])),
      'proto-max-bulk-len',
    ];
  }
}
