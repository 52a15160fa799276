// Reads settings as redis-server does: from config files, and then from flags, each of which counts as one more
// line. An error says where the setting was given but never repeats its value, which may be a password.

import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { toByteString } from '../base/byte-string';
import { StartupError } from '../base/errors';
import { matchesGlob } from '../base/glob';
import { quote, splitWords } from '../base/quoting';
import { Slice } from '../base/slice';
import { type Config, ConfigError, findSetting, settingOf } from './config';
import { isBlankOrComment, readLines, STANDARD_INPUT } from './lines';
import { NOT_UTF8, SettingError } from './setting';
import type { SettingName } from './settings';

const MAX_INCLUDE_DEPTH = 16;

export class ConfigLoader {
  /** Each `save` line adds to those before it. */
  private savePoints: string[] = [];
  private depth = 0;

  constructor(private readonly config: Config) {}

  /** Takes `[file | -] [--name value ...] ...`. Throws a `StartupError`. */
  loadArguments(argv: readonly string[]): void {
    const hasFile = argv.length > 0 && !argv[0].startsWith('--');
    if (hasFile && argv[0] === '-') this.loadFile(STANDARD_INPUT);
    else if (hasFile) {
      this.config.file = resolve(argv[0]);
      this.loadFile(argv[0]);
    }
    for (const line of groupFlags(argv.slice(hasFile ? 1 : 0))) this.loadLine(line, '--');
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

  private loadLine([given, ...values]: readonly string[], place: string): void {
    try {
      const name = findSetting(given);
      if (name) this.config.update([[name, this.valueOf(name, values)]]);
      else if (given.toLowerCase() === 'include') this.include(onlyValue(values));
      else throw new SettingError('unknown setting');
    } catch (error) {
      if (!(error instanceof ConfigError || error instanceof SettingError)) throw error;
      const reason = error instanceof ConfigError ? error.reason : error.message;
      throw new StartupError(`${place}${showName(given)}: ${reason}`);
    }
  }

  private valueOf(name: SettingName, values: readonly string[]): string {
    const { isDirective, multiWord } = settingOf(name);
    if (isDirective) return values.map(quote).join(' ');
    if (name === 'save') {
      this.savePoints = values.join('') === '' ? [] : [...this.savePoints, ...values];
      return this.savePoints.join(' ').trim();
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

/** Stops where a mistyped line such as `requirepass=secret` goes on to its value. */
function showName(given: string): string {
  const [name] = /^[\w.-]*/.exec(given) as RegExpExecArray;
  return name === given ? name : `${name}${quote(given[name.length]).slice(1, -1)}...`;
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

/**
 * Turns flags into lines. A flag's values may share its argument ("--save 60 1", "--port=6380"). Otherwise the
 * next argument is a value even if it starts with dashes, except after a bare `--save`, which means none.
 */
function groupFlags(argv: readonly string[]): string[][] {
  const lines: string[][] = [];
  for (const argument of argv.map(toByteString)) {
    const line = lines.at(-1);
    const needsValue = line?.length === 1 && line[0].toLowerCase() !== 'save';
    if (line && (needsValue || !argument.startsWith('--'))) {
      line.push(argument);
      continue;
    }
    const words = /^--([\w-]+)=(.*)$/s.exec(argument)?.slice(1) ?? splitWords(argument.slice(2));
    if (!argument.startsWith('--') || !words?.length) {
      throw new StartupError(`Expected a flag such as --port, not ${showName(argument)}`);
    }
    lines.push(words);
  }
  return lines;
}
