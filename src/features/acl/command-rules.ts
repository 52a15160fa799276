import type { Command } from '../../engine/command';
import type { Registry } from '../../engine/commands/registry';
import type { Args } from '../../resp/args';
import { commandsIn } from './categories';
import { BAD_RULE, RuleError } from './rule-error';

const UNKNOWN_NAME = 'Unknown command or category name in ACL';

/** Which commands a selector allows, and the rules that say so. */
export class CommandRules {
  /** By `Command.id`. */
  private allowed: Uint8Array;
  /** Commands that are allowed only with one of these first arguments, in upper case. */
  private firstArguments = new Map<Command, readonly string[]>();
  private base = '-@all';
  /** The rules since `base`, less those that a later one repeats or covers. */
  private rules: readonly string[] = [];

  constructor(private readonly registry: Registry) {
    this.allowed = new Uint8Array(registry.size);
  }

  get allowsAll(): boolean {
    return !this.allowed.includes(0);
  }

  allows(command: Command, args: Args): boolean {
    if (this.allowed[command.id] === 1) return true;
    const index = command.parent ? 2 : 1;
    return this.firstArguments.get(command)?.some((word) => args.is(index, word)) ?? false;
  }

  /** Takes a rule that starts with "+" or "-". */
  apply(given: string): void {
    const rule = given.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const [allow, name] = [rule[0] === '+', rule.slice(1)];
    if (name === '@all') return this.reset(allow);
    if (name.startsWith('@')) this.setCategory(name.slice(1), allow);
    else if (allow && name.includes('|')) this.allowPart(name);
    else this.set(this.find(name), allow);
    const isCovered = (old: string): boolean => old.slice(1) === name || old.startsWith(`${name}|`, 1);
    this.rules = [...this.rules.filter((old) => !isCovered(old)), rule];
  }

  describe(): string {
    return [this.base, ...this.rules].join(' ');
  }

  copy(): CommandRules {
    const copy = new CommandRules(this.registry);
    copy.allowed.set(this.allowed);
    copy.firstArguments = new Map(this.firstArguments);
    copy.base = this.base;
    copy.rules = this.rules;
    return copy;
  }

  reset(allow: boolean): void {
    this.allowed.fill(allow ? 1 : 0);
    this.firstArguments.clear();
    this.base = allow ? '+@all' : '-@all';
    this.rules = [];
  }

  private setCategory(name: string, allow: boolean): void {
    const commands = commandsIn(this.registry, name);
    if (commands.length === 0) throw new RuleError(UNKNOWN_NAME);
    for (const command of commands) this.set(command, allow);
  }

  /** "client|id" is a subcommand, and "select|0" a command with one first argument. */
  private allowPart(name: string): void {
    const bar = name.lastIndexOf('|');
    const [command, part] = [this.find(name.slice(0, bar)), name.slice(bar + 1)];
    if (command.parent) throw new RuleError('Allowing first-arg of a subcommand is not supported');
    // A rule must stay one word, or it would be saved as several.
    if (!/^[^ \t-\r\0]+$/.test(part)) throw new RuleError(BAD_RULE);
    if (command.isContainer) return this.set(this.find(name), true);
    const word = part.replace(/[a-z]/g, (letter) => letter.toUpperCase());
    this.firstArguments.set(command, [...new Set(this.firstArguments.get(command)).add(word)]);
  }

  private set(command: Command, allow: boolean): void {
    for (const { id } of [command, ...command.subcommands]) this.allowed[id] = allow ? 1 : 0;
    this.firstArguments.delete(command);
  }

  private find(name: string): Command {
    const command = this.registry.named(name);
    if (!command) throw new RuleError(UNKNOWN_NAME);
    return command;
  }
}
