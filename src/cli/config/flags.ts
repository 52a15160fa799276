// redis-server's command line: `[file | -] [--name value ...] ...`.

import { toByteString } from '../../base/bytes/byte-string';
import { quote, splitWords } from '../../base/bytes/quoting';
import { StartupError } from '../../base/errors';
import type { SettingTable } from '../../engine/settings/table';

export function splitArguments(argv: readonly string[]): { file?: string; flags: readonly string[] } {
  const hasFile = argv.length > 0 && !argv[0].startsWith('--');
  return hasFile ? { file: argv[0], flags: argv.slice(1) } : { flags: argv };
}

/**
 * Turns flags into lines of byte strings. A flag's values may share its argument ("--save 60 1", "--port=6380").
 * Otherwise the next argument is a value even if it starts with dashes, except after a bare `--save`, which means
 * none.
 */
export function groupFlags(flags: readonly string[], place = ''): string[][] {
  const lines: string[][] = [];
  for (const argument of flags.map(toByteString)) {
    const line = lines.at(-1);
    const needsValue = line?.length === 1 && line[0].toLowerCase() !== 'save';
    if (line && (needsValue || !argument.startsWith('--'))) {
      line.push(argument);
      continue;
    }
    const words = /^--([\w-]+)=(.*)$/s.exec(argument)?.slice(1) ?? splitWords(argument.slice(2));
    if (!argument.startsWith('--') || !words?.length) {
      throw new StartupError(`${place}Expected a flag such as --port, not ${showName(argument)}`);
    }
    lines.push(words);
  }
  return lines;
}

/** The same arguments, with a star for the values of each flag that may hold a password. */
export function withoutSecrets(table: SettingTable, argv: readonly string[]): string[] {
  const { file, flags } = splitArguments(argv);
  const shown = groupFlags(flags).flatMap(([given, ...values]) => {
    const name = table.find(given);
    const isSecret = name && (table.of(name).secret || table.of(name).isDirective);
    return [`--${given}`, ...(isSecret ? ['*'] : values.map((it) => Buffer.from(it, 'latin1').toString()))];
  });
  return file === undefined ? shown : [file, ...shown];
}

/** Stops where a mistyped line such as `requirepass=secret` goes on to its value. */
export function showName(given: string): string {
  const [name] = /^[\w.-]*/.exec(given) as RegExpExecArray;
  return name === given ? name : `${name}${quote(given[name.length]).slice(1, -1)}...`;
}
