import { resolve } from 'node:path';
import { Hook } from '../../base/hook';
import type { CoreValues } from './core';
import { SettingError } from './setting';
import type { SettingTable } from './table';

/** A refusal that knows which setting it is about. */
export class ConfigError extends Error {
  constructor(
    readonly setting: string,
    readonly reason: string,
  ) {
    super(`${setting}: ${reason}`);
  }
}

/** One server's settings. `Values` are those beyond the core's that its holder knows of. */
export class Config<out Values = unknown> {
  /** The absolute path of the config file, or '' without one. */
  file = '';
  /** A setting was given a value, and no watcher refused that or another given with it. */
  readonly committed = new Hook<[name: string]>();
  private readonly inherited = new Map<string, string>();
  private readonly changed = new Map<string, unknown>();
  private readonly watchers = new Map<string, (() => void)[]>();

  constructor(readonly table: SettingTable) {}

  /** A map lookup: code on the hot path keeps its own copy, through `watch`. */
  get<Name extends keyof (CoreValues & Values)>(name: Name): (CoreValues & Values)[Name] {
    return this.current(name as string) as (CoreValues & Values)[Name];
  }

  format(name: string): string {
    return this.table.of(name).format(this.current(name));
  }

  /** The settings that have been given a value. */
  get assigned(): string[] {
    return [...this.changed.keys()];
  }

  /** Notes that the values so far come from the environment, which gives them again at each start. */
  markInherited(): void {
    for (const name of this.assigned) this.inherited.set(name, this.format(name));
  }

  isInherited(name: string): boolean {
    return this.inherited.get(name) === this.format(name);
  }

  /** Where a file that a setting names is: as in Redis, a relative path starts at `dir`. */
  locate(path: string): string {
    return resolve(this.get('dir'), path);
  }

  /** Calls back now and after each change. A listener may refuse a change by throwing a `SettingError`. */
  watch<Name extends keyof (CoreValues & Values)>(
    name: Name,
    listener: (value: (CoreValues & Values)[Name]) => void,
  ): void {
    this.follow(name as string, () => listener(this.get(name)));
  }

  /** The same for any setting, with no value. */
  follow(name: string, notify: () => void): void {
    this.watchers.set(name, [...(this.watchers.get(name) ?? []), notify]);
    notify();
  }

  /** A plain object with these settings' values, which follows their changes. */
  live(names: readonly string[]): object {
    const values = Object.fromEntries(names.map((name) => [name, this.current(name)]));
    this.committed.add(
      (name) => Object.hasOwn(values, name) && Object.assign(values, { [name]: this.current(name) }),
    );
    return values;
  }

  set<Name extends keyof (CoreValues & Values)>(name: Name, value: (CoreValues & Values)[Name]): void {
    this.apply(new Map([[name as string, value]]));
  }

  /** Parses and applies all of the changes, or throws a `ConfigError` and applies none. */
  update(changes: Iterable<readonly [string, string]>): void {
    const values = new Map<string, unknown>();
    for (const [name, text] of changes) {
      const before = values.get(name) ?? this.current(name);
      blame(name, () => values.set(name, this.table.of(name).parse(text, before)));
    }
    this.apply(values);
  }

  private current(name: string): unknown {
    return this.changed.has(name) ? this.changed.get(name) : this.table.of(name).default;
  }

  private apply(values: ReadonlyMap<string, unknown>): void {
    const before = new Map([...values.keys()].map((name) => [name, this.current(name)]));
    try {
      this.assign(values);
    } catch (error) {
      this.assign(before);
      throw error;
    }
    for (const name of values.keys()) this.committed.emit(name);
  }

  private assign(values: ReadonlyMap<string, unknown>): void {
    for (const [name, value] of values) this.changed.set(name, value);
    for (const name of values.keys()) {
      for (const notify of this.watchers.get(name) ?? []) blame(name, notify);
    }
  }
}

function blame(name: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    throw error instanceof SettingError ? new ConfigError(name, error.message) : error;
  }
}
