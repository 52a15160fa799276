import type { Log } from '../base/log';
import { CATALOG, createConfig, type ServerConfig, type SettingValues } from '../server';

type AsBoolean<Choice> = Choice extends 'yes' ? true : Choice extends 'no' ? false : never;

/** Each value may be written as in redis.conf, or as JavaScript would. A line that may be repeated takes a list. */
type Spelling<Value> = [Value] extends [boolean]
  ? boolean | 'yes' | 'no'
  : [Value] extends [string]
    ? Value | AsBoolean<Value>
    : [Value] extends [readonly unknown[]]
      ? string | readonly (string | number)[]
      : string | number;

/** Every server setting, under its name in redis.conf: `{ maxmemory: '64mb', 'notify-keyspace-events': 'Ex' }`. */
export type Settings = { readonly [Name in keyof SettingValues]?: Spelling<SettingValues[Name]> };

export interface ServerOptions extends Settings {
  /**
   * - `real`, the default, is the machine's time, even under fake timers.
   * - `manual` stands still until `server.clock` moves it.
   * - `date` follows `Date.now()`, so fake timers move the server with the app. `server.clock` moves both.
   */
  readonly clock?: 'real' | 'manual' | 'date';
  /** The default, 0, takes a free port. */
  readonly port?: number | string;
  /** With `false`, no port is opened, and `server.connect()` is the only way in. */
  readonly listen?: boolean;
  /** Makes random commands and the order of scans repeat from run to run. For tests: it makes secrets guessable. */
  readonly seed?: number;
  /** Where to log, such as `console` or a pino logger. The default is nowhere. */
  readonly log?: Log;
}

/** Where an embedded server differs from the command line's. */
const DEFAULTS: readonly [keyof SettingValues, string][] = [
  ['port', '0'],
  ['bind', '127.0.0.1'],
  ['cluster-single-node', 'yes'],
];

/** Throws for an unknown setting or a bad value, and names it. */
export function configFrom(settings: Settings): ServerConfig {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  const config = createConfig();
  config.update([...DEFAULTS, ...given.flatMap(([name, value]) => linesFor(settingNamed(name), value))]);
  return config;
}

function linesFor(name: string, value: unknown): [name: string, text: string][] {
  const values = CATALOG.settings.of(name).isDirective ? [value].flat() : [value];
  return values.map((it) => [name, toText(it)]);
}

function settingNamed(name: string): string {
  const setting = CATALOG.settings.find(name);
  if (setting) return setting;
  const dashed = CATALOG.settings.find(name.replace(/_|(?=[A-Z])/g, '-'));
  throw new TypeError(`Unknown option '${name}'${dashed ? `; it is spelled '${dashed}'` : ''}`);
}

function toText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return Array.isArray(value) ? value.join(' ') : String(value);
}
