// The kinds of setting. A declaration serves the command line, config files, CONFIG, the API and the docs.

import { toByteString } from '../../base/bytes/byte-string';
import { quote, splitWords } from '../../base/bytes/quoting';
import { INT64_MAX } from '../../base/numbers/int64';

/** Why a value was refused, in Redis's words. */
export class SettingError extends Error {}

/** Settings hold text, and decoding other bytes would change them. */
export const NOT_UTF8 = 'argument must be valid UTF-8';

export const MAX_PORT = 65535;

export interface Setting<Value> {
  readonly summary: string;
  readonly default: Value;
  /** Older names that Redis still accepts. */
  readonly aliases?: readonly string[];
  /** `fixed` cannot change once the server runs; `protected` only with `enable-protected-configs`. */
  readonly access?: 'fixed' | 'protected';
  /** Kept out of logs, MONITOR, SLOWLOG and errors. */
  readonly secret?: boolean;
  /** Takes several words, which `parse` gets joined by spaces. */
  readonly multiWord?: boolean;
  /** A repeatable line of a config file, which CONFIG neither shows nor sets. `parse` gets its words quoted. */
  readonly isDirective?: boolean;
  /** Each line of a config file adds its words to those before it, and an empty one starts over. */
  readonly accumulates?: boolean;
  /** A config file cannot say that it is empty, and leaves it out instead. */
  readonly omitsEmpty?: boolean;
  /** Whoever may change it can read any key by doing so. */
  readonly exposesKeys?: boolean;
  /** CONFIG GET shows it only to who asks for it by its name. */
  readonly isHidden?: boolean;
  /** Accepted for Redis's sake, with no effect. */
  readonly isInert?: boolean;
  /** Throws a `SettingError`. */
  parse(text: string, current: Value): Value;
  format(value: Value): string;
}

/** By the names that redis.conf gives them. */
export type Settings = Readonly<Record<string, Setting<unknown>>>;

export type ValuesOf<Table> = {
  readonly [Name in keyof Table]: Table[Name] extends { readonly default: infer Value } ? Value : never;
};

type Declaration<Value> = Omit<Setting<Value>, 'parse' | 'format'>;
type Bounds = { readonly min?: number; readonly max?: number };

export function custom<Value>(setting: Setting<Value>): Setting<Value> {
  return setting;
}

export function text(declaration: Declaration<string>): Setting<string> {
  return { ...declaration, parse: (value) => value, format: (value) => value };
}

export function words(declaration: Declaration<readonly string[]>): Setting<readonly string[]> {
  return {
    ...declaration,
    multiWord: true,
    parse: (value) => value.split(/\s+/).filter(Boolean),
    format: (value) => value.join(' '),
  };
}

/** Collects its lines, each as a list of byte strings. `check` may throw a `SettingError`. */
export function directive(
  summary: string,
  check: (line: readonly string[]) => void,
): Setting<readonly (readonly string[])[]> {
  return {
    summary,
    default: [],
    access: 'fixed',
    isDirective: true,
    parse(value, current) {
      const line = splitWords(toByteString(value));
      if (!line) throw new SettingError('unbalanced quotes');
      check(line);
      return [...current, line];
    },
    format: (lines) => lines.map((line) => line.map(quoteIfNeeded).join(' ')).join('\n'),
  };
}

/** A byte string as one word of a config file. */
export function quoteIfNeeded(word: string): string {
  return /^[!#-&(-~]+$/.test(word) ? word : quote(word);
}

export function yesNo(declaration: Declaration<boolean>): Setting<boolean> {
  return {
    ...declaration,
    parse(value) {
      if (!/^(yes|no)$/i.test(value)) throw new SettingError("argument must be 'yes' or 'no'");
      return value.toLowerCase() === 'yes';
    },
    format: (value) => (value ? 'yes' : 'no'),
  };
}

export function oneOf<const Choice extends string>(
  choices: readonly Choice[],
  declaration: Declaration<NoInfer<Choice>>,
): Setting<Choice> {
  return {
    ...declaration,
    parse(value) {
      const choice = choices.find((it) => it.toLowerCase() === value.toLowerCase());
      if (!choice) throw new SettingError(`argument(s) must be one of the following: ${choices.join(', ')}`);
      return choice;
    },
    format: (value) => value,
  };
}

export function integer(declaration: Declaration<number> & Bounds): Setting<number> {
  return {
    ...declaration,
    parse(value) {
      if (!/^(0|-?[1-9]\d*)$/.test(value))
        throw new SettingError("argument couldn't be parsed into an integer");
      return within(Number(value), declaration);
    },
    format: formatInteger,
  };
}

export function portNumber(declaration: Declaration<number>): Setting<number> {
  return integer({ ...declaration, max: MAX_PORT });
}

/** A size, with Redis's units: `1k` is 1000 bytes and `1kb` is 1024. */
export function bytes(declaration: Declaration<number> & Bounds): Setting<number> {
  return { ...declaration, parse: (value) => parseBytes(value, declaration), format: formatInteger };
}

export function parseBytes(value: string, bounds: Bounds = {}): number {
  const match = /^(\d+)([kmg]?)(b?)$/.exec(value.toLowerCase());
  if (!match) throw new SettingError('argument must be a memory value');
  const [, digits, unit, binary] = match;
  return within(Number(digits) * (binary ? 1024 : 1000) ** ['', 'k', 'm', 'g'].indexOf(unit), bounds);
}

function formatInteger(value: number): string {
  return String(value >= INT64_MAX ? INT64_MAX : BigInt(value));
}

function within(value: number, { min = 0, max = Number(INT64_MAX) }: Bounds): number {
  if (value >= min && value <= max) return value;
  throw new SettingError(
    `argument must be between ${formatInteger(min)} and ${formatInteger(max)} inclusive`,
  );
}
