// Reads settings as redis-server does: from config files, and then from flags, each of which counts as one more
// line. An error says where the setting was given but never repeats its value, which may be a password.

import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { toByteString } from '../../base/bytes/byte-string';
import { quote, splitWords } from '../../base/bytes/quoting';
import { Slice } from '../../base/bytes/slice';
import { StartupError } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import { type Config, ConfigError } from '../../engine/settings/config';
import { isBlankOrComment, readLines, STANDARD_INPUT } from '../../engine/settings/lines';
import { NOT_UTF8, SettingError } from '../../engine/settings/setting';
import { groupFlags, showName, splitArguments } from './flags';

const MAX_INCLUDE_DEPTH = 16;

export class ConfigLoader {
  /** By setting, the words so far of those whose lines add up. */
  private readonly accumulated = new Map<string, string[]>();
  private depth = 0;

  constructor(private readonly config: Config) {}

  /** Takes `[file | -] [--name value ...] ...`. Throws a `StartupError`. */
  loadArguments(argv: readonly string[]): void {
    const { file, flags } = splitArguments(argv);
    if (file !== undefined) this.loadMainFile(file);
    this.loadFlags(flags);
  }

  /** The file that CONFIG REWRITE will write, or "-" for standard input. */
  loadMainFile(path: string): void {
    if (path !== '-') this.config.file = resolve(path);
    this.loadFile(path === '-' ? STANDARD_INPUT : path);
  }

  loadFlags(flags: readonly string[], place = ''): void {
    for (const line of groupFlags(flags, place)) this.loadLine(line, `${place}--`);
  }

  loadFile(path: string | typeof STANDARD_INPUT): void {
    for (const [i, line] of readLines(path).entries()) {
      if (isBlankOrComment(line)) continue;
      const place = `${path || 'standard input'}:${i + 1}: `;
      const words = splitWords(line);
      if (!words) throw new StartupError(`${place}unbalanced quotes`);
      if (words.length > 0) this.loadLine(words, place);
    }
  }

  /** The words are byte strings. `place` goes in front of an error. */
  loadLine([given, ...values]: readonly string[], place: string): void {
    try {
      const name = this.config.table.find(given);
      if (name) this.config.update([[name, this.valueOf(name, values)]]);
      else if (given.toLowerCase() === 'include') this.include(onlyValue(values));
      else throw new SettingError('unknown setting');
    } catch (error) {
      if (!(error instanceof ConfigError || error instanceof SettingError)) throw error;
      const reason = error instanceof ConfigError ? error.reason : error.message;
      throw new StartupError(`${place}${showName(given)}: ${reason}`);
    }
  }

  private valueOf(name: string, given: readonly string[]): string {
    const { isDirective, multiWord, accumulates } = this.config.table.of(name);
    if (isDirective) return given.map(quote).join(' ');
    // As in Redis, several values may come as one, with their quotes still on: `--save '""'`.
    const values =
      multiWord && given.length === 1 && given[0].trim() ? (splitWords(given[0]) ?? given) : given;
    if (accumulates) {
      const words = values.join('') === '' ? [] : [...(this.accumulated.get(name) ?? []), ...values];
      this.accumulated.set(name, words);
      return words.join(' ').trim();
    }
    const value = onlyValue(multiWord && values.length > 0 ? [values.join(' ')] : values);
    return name === 'dir' ? this.config.locate(value) : value;
  }

  private include(pattern: string): void {
    if (this.depth === MAX_INCLUDE_DEPTH) throw new SettingError('the files include each other');
    this.depth++;
    for (const path of expand(this.config.locate(pattern))) this.loadFile(path);
    this.depth--;
  }
}

function onlyValue(values: readonly string[]): string {
  if (values.length === 0) throw new SettingError('a value is missing');
  if (values.length > 1) {
    const hasComment = values.slice(1).some((word) => word.startsWith('#'));
    throw new SettingError(
      hasComment ? 'a comment needs a line of its own' : 'takes one value; quote one that has spaces',
    );
  }
  const bytes = Buffer.from(values[0], 'latin1');
  if (!isUtf8(bytes)) throw new SettingError(NOT_UTF8);
  return bytes.toString();
}

/** The paths that match, in order. A path with no wildcard stands for itself, whether or not it exists. */
function expand(path: string): string[] {
  if (!/[*?[]/.test(path) || existsSync(path)) return [path];
  const pattern = Slice.of(toByteString(basename(path)));
  const matches = (name: string): boolean =>
    name.startsWith('.') === basename(path).startsWith('.') &&
    matchesGlob(pattern, Slice.of(toByteString(name)));
  return expand(dirname(path))
    .filter((folder) => existsSync(`${folder}/`))
    .flatMap((folder) =>
      readdirSync(folder)
        .filter(matches)
        .sort()
        .map((name) => join(folder, name)),
    );
}
