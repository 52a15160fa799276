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
    const family = {
      moduleId,
      group,
      categories,
      listedAs: listing?.name,
      hasUpperCaseNames: listing?.hasUpperCaseNames,
    };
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
  /** Those that are there before any lazy module is loaded. */
  readonly types: readonly ValueType[];
  /** By module: the roles of those that it uses, and their places in the list. */
  readonly providers: readonly (readonly [role: string, id: number])[][];
  /** The settings that `Storage.limits` has. */
  readonly limitNames: readonly string[];

  constructor(readonly modules: readonly ListedModule[]) {
    this.registry = new Registry(commandsOf(modules));
    this.settings = new SettingTable(settingsOf(modules), () =>
      modules.map((it) => it.foreignSettings?.() ?? {}),
    );
    this.types = [...new Set(modules.flatMap(({ types = [] }) => types))];
    this.providers = modules.map(({ providers = {} }, id) =>
      Object.entries(providers).map(([role, provider]) => [role, this.idOf(provider, id)]),
    );
    this.limitNames = [
      ...modules.flatMap(({ types, settings = {} }) => (types ? Object.keys(settings) : [])),
      'proto-max-bulk-len',
    ];
  }

  /** A module's place in the list, which must be before `userId`. */
  idOf({ name }: { readonly name: string }, userId: number = Infinity): number {
    const id = this.modules.findIndex((it) => it.name === name);
    if (id < 0 || id >= userId) throw new Error(`The module ${name} must be listed before its users`);
    return id;
  }
}
