// `rename-command`: the names by which one server's clients and scripts know its commands.
//
// A request gets its real name back as soon as it is resolved. So the log and replicas are sent what any server
// understands, whatever it renames, and neither they nor MONITOR and SLOWLOG give a secret name away.

import { Slice } from '../../base/bytes/slice';
import { StartupError } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Client } from '../client';
import type { Command } from '../command';
import type { Registry } from './registry';

function fold(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export class Renames {
  /** Those whose real name no longer works, with their subcommands. */
  private readonly hidden = new Set<Command>();
  /** Those that no name leads to. */
  private readonly disabled = new Set<Command>();
  /** In lower case. */
  private readonly byNewName = new Map<string, Command>();
  private longestName = 0;

  /** Each line is a name and its replacement, which is empty to disable the command. */
  constructor(
    private readonly registry: Registry,
    lines: readonly (readonly string[])[],
  ) {
    for (const [name, newName] of lines) this.rename(name, fold(newName));
  }

  /** `found` is what the request names in the registry. A log and a primary may use either name. */
  resolve(client: Client, args: Args, found: Command | undefined): Command | undefined {
    if (found) return this.hidden.has(found) && !client.isReplaying ? undefined : found;
    const [word] = args.items;
    const renamed = word.length <= this.longestName && this.byNewName.get(fold(word.toString()));
    if (!renamed) return undefined;
    args.items[0] = Slice.of(renamed.word);
    const command = this.registry.resolve(args) as Command;
    if (this.isOffered(command) || client.isReplaying) return command;
    args.items[0] = word;
    return undefined;
  }

  /** As `Registry.named`, by the name that clients use. */
  named(name: string): Command | undefined {
    const [word, ...rest] = fold(name).split('|');
    const renamed = this.byNewName.get(word);
    const command = this.registry.named([renamed?.name ?? word, ...rest].join('|'));
    return command && (renamed ? this.isOffered(command) : !this.hidden.has(command)) ? command : undefined;
  }

  /** Whether any name leads to it. */
  isOffered(command: Command): boolean {
    return !this.disabled.has(command);
  }

  private rename(name: string, newName: string): void {
    const command = this.named(name);
    if (!command) throw new StartupError(`rename-command: there is no command named ${name}`);
    if (newName !== '' && command.parent)
      throw new StartupError(`rename-command: ${command.name} is a subcommand, which can only be disabled`);
    if (this.byNewName.has(newName) || this.registry.named(newName))
      throw new StartupError(`rename-command: the new name of ${command.name} is another command's`);
    this.byNewName.delete(fold(name));
    for (const it of [command, ...command.subcommands]) {
      this.hidden.add(it);
      if (newName === '') this.disabled.add(it);
    }
    if (newName !== '') this.byNewName.set(newName, command);
    this.longestName = Math.max(this.longestName, newName.length);
  }
}
