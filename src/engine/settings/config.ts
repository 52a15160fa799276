import { resolve } from 'node:path';
import { Hook } from '../../base/hook';
import { foreignSettings } from '../../features/config/foreign-settings';
import { SETTINGS, type SettingName, type SettingValues } from './all';
import { type Setting, SettingError } from './setting';

/** A refusal that knows which setting it is about. */
export class ConfigError extends Error {
  constructor(
    readonly setting: SettingName,
    readonly reason: string,
  ) {
    super(`${setting}: ${reason}`);
  }
}

/** Mayfly's own settings, then the rest of Redis's. No code reads the latter, so their names need no type. */
const KNOWN = new Map([
  ...Object.entries(SETTINGS),
  ...foreignSettings().filter(([name]) => !Object.hasOwn(SETTINGS, name)),
] as [SettingName, Setting<unknown>][]);

/** The setting that goes by this name or alias, in any letter case. */
export function findSetting(name: string): SettingName | undefined {
  const lower = name.toLowerCase() as SettingName;
  return KNOWN.has(lower) ? lower : settingNames().find((it) => settingOf(it).aliases?.includes(lower));
}

export function settingNames(): SettingName[] {
  return [...KNOWN.keys()];
}

export function settingOf(name: SettingName): Setting<unknown> {
  return KNOWN.get(name) as Setting<unknown>;
}

/** One server's settings. */
export class Config {
  /** The absolute path of the config file, or '' without one. */
  file = '';
  /** A setting was given a value, and no watcher refused that or another given with it. */
  readonly committed = new Hook<[name: SettingName]>();
  private readonly inherited = new Map<SettingName, string>();
  private readonly changed = new Map<SettingName, unknown>();
  private readonly watchers = new Map<SettingName, (() => void)[]>();

  /** A map lookup: code on the hot path keeps its own copy, through `watch`. */
  get<Name extends SettingName>(name: Name): SettingValues[Name] {
    return (this.changed.has(name) ? this.changed.get(name) : settingOf(name).default) as SettingValues[Name];
  }

  format(name: SettingName): string {
    return settingOf(name).format(this.get(name));
  }

  /** The settings that have been given a value. */
  get assigned(): SettingName[] {
    return [...this.changed.keys()];
  }

  /** Notes that the values so far come from the environment, which gives them again at each start. */
  markInherited(): void {
    for (const name of this.assigned) this.inherited.set(name, this.format(name));
  }

  isInherited(name: SettingName): boolean {
    return this.inherited.get(name) === this.format(name);
  }

  /** Where a file that a setting names is: as in Redis, a relative path starts at `dir`. */
  locate(path: string): string {
    return resolve(this.get('dir'), path);
  }

  /** Calls back now and after each change. A listener may refuse a change by throwing a `SettingError`. */
  watch<Name extends SettingName>(name: Name, listener: (value: SettingValues[Name]) => void): void {
    const notify = (): void => listener(this.get(name));
    this.watchers.set(name, [...(this.watchers.get(name) ?? []), notify]);
    notify();
  }

  /** A plain object with these settings' values, which follows their changes. */
  live<Name extends SettingName>(names: readonly Name[]): Pick<SettingValues, Name> {
    const values = Object.fromEntries(names.map((name) => [name, this.get(name)]));
    for (const name of names) this.watch(name, (value) => Object.assign(values, { [name]: value }));
    return values as Pick<SettingValues, Name>;
  }

  set<Name extends SettingName>(name: Name, value: SettingValues[Name]): void {
    this.apply(new Map([[name, value]]));
  }

  /** Parses and applies all of the changes, or throws a `ConfigError` and applies none. */
  update(changes: Iterable<readonly [SettingName, string]>): void {
    const values = new Map<SettingName, unknown>();
    for (const [name, text] of changes) {
      const current = values.get(name) ?? this.get(name);
      blame(name, () => values.set(name, settingOf(name).parse(text, current)));
    }
    this.apply(values);
  }

  private apply(values: ReadonlyMap<SettingName, unknown>): void {
    const before = new Map([...values.keys()].map((name) => [name, this.get(name)]));
    try {
      this.assign(values);
    } catch (error) {
      this.assign(before);
      throw error;
    }
    for (const name of values.keys()) this.committed.emit(name);
  }

  private assign(values: ReadonlyMap<SettingName, unknown>): void {
    for (const [name, value] of values) this.changed.set(name, value);
    for (const name of values.keys()) {
      for (const notify of this.watchers.get(name) ?? []) blame(name, notify);
    }
  }
}

function blame(name: SettingName, action: () => void): void {
  try {
    action();
  } catch (error) {
    throw error instanceof SettingError ? new ConfigError(name, error.message) : error;
  }
}
