// HELP and completion, from the commands' declarations. They need no server, and describe this version of Mayfly.

import type { Command } from '../../engine/command';
import { CATALOG } from '../../server';

const KEYWORD = /\b[A-Z][A-Z\d_-]+\b/g;

function groups(): string[] {
  return [...new Set(CATALOG.registry.topLevel.map(({ family }) => `@${family.group}`))].sort();
}

/** A command such as CLIENT is described by its subcommands. */
function entriesOf(command: Command): Command[] {
  return command.isContainer ? command.subcommands : [command];
}

/** The answer to `HELP`, given the words after it. */
export function describe(topic: readonly string[]): string {
  const { registry } = CATALOG;
  if (topic.length === 0) {
    return `HELP command describes a command, and HELP @group lists one of these:\n${groups().join(' ')}\n`;
  }
  const name = topic.join('|').toLowerCase();
  const named = registry.named(name);
  const found = named ? [named] : registry.topLevel.filter(({ family }) => `@${family.group}` === name);
  const entries = found.flatMap(entriesOf).sort((a, b) => (a.name < b.name ? -1 : 1));
  if (entries.length === 0) return 'There is no such command or group. HELP lists the groups.\n';
  return entries.map(({ declaration }) => `${declaration.syntax}\n  ${declaration.summary}\n`).join('\n');
}

/** What may follow these words: a command, a subcommand or a keyword. */
function candidatesAfter([first, ...rest]: readonly string[]): string[] {
  const { registry } = CATALOG;
  if (first === undefined) return [...registry.topLevel.map(({ word }) => word), 'HELP'];
  if (/^help$/i.test(first)) return [...candidatesAfter(rest), ...(rest.length === 0 ? groups() : [])];
  const command = registry.named(`${first}|${rest[0]}`) ?? registry.named(first);
  if (!command) return [];
  if (command.isContainer) return command.subcommands.map(({ word }) => word);
  const { syntax, nameWords } = command.declaration;
  return syntax.split(' ').slice(nameWords).join(' ').match(KEYWORD) ?? [];
}

/** For readline: the ways to finish the line's last word, in the letter case that was typed, and that word. */
export function complete(line: string): [matches: string[], typed: string] {
  const words = line.trimStart().split(/\s+/);
  const typed = words.pop() as string;
  const isLower = /[a-z]/.test(typed || (words[0] ?? ''));
  const matches = [...new Set(candidatesAfter(words))]
    .filter((it) => it.toLowerCase().startsWith(typed.toLowerCase()))
    .map((it) => `${typed}${(isLower ? it.toLowerCase() : it).slice(typed.length)} `);
  return [matches.sort(), typed];
}
