import type { Args } from '../resp/args';
import type { Client } from './client';
import { type Category, Flag, withImpliedCategories } from './commands/flags';
import {
  deriveKeySpecs,
  findKeysBySpecs,
  type KeyRef,
  type KeySpec,
  type KeyUse,
  likelyKeys,
} from './commands/key-specs';
import { isFixed, minWords, parseSyntax, requiredWords, type SyntaxNode } from './commands/syntax';

export { Category, DATALESS, Flag } from './commands/flags';

export type Handler = (client: Client, args: Args) => void;

/** All that is known of a command, said once: dispatch, ACL, COMMAND and the docs are derived from it. */
export interface Declaration {
  /** The synopsis. It gives the arity, and the positions of values named key, source, destination and the like. */
  readonly syntax: string;
  readonly summary: string;
  readonly flags?: Flag;
  /** In place of the family's; those that the flags imply are added. */
  readonly categories?: Category;
  /** For each key in the synopsis. The default is "RW update" for a write, and otherwise "RO access". */
  readonly keys?: KeyUse | readonly KeyUse[];
  /** Keys whose position the synopsis does not give. */
  readonly moreKeys?: readonly KeySpec[];
  /** For keys that no specification can find. */
  readonly findKeys?: (args: Args) => KeyRef[];
  /** The indexes of secret words, which MONITOR and SLOWLOG hide. The request may be one that fails. */
  readonly redact?: (args: Args) => readonly number[];
  /** Only where Redis's differs from what the synopsis implies. Negative means "at least". */
  readonly arity?: number;
  /** Redis's hints to cluster clients, such as "request_policy:all_shards". */
  readonly tips?: readonly string[];
  /** Where what a request may do depends on more than its command: on a script's own flags, or on EXEC's queue. */
  readonly flagsFor?: (client: Client, args: Args) => Flag;
  readonly run: Handler;
}

export interface Declared extends Declaration {
  readonly nameWords: 1 | 2;
}

export function command(declaration: Declaration): Declared {
  return { ...declaration, nameWords: 1 };
}

/** A command whose name is two words, such as CLIENT ID. Its container, with HELP, comes by itself. */
export function subcommand(declaration: Declaration): Declared {
  return { ...declaration, nameWords: 2 };
}

export interface Family {
  /** As in COMMAND DOCS. */
  readonly group: string;
  readonly categories: Category | 0;
  readonly commands: Readonly<Record<string, Declared>>;
}

export class Command {
  /** In lower case, with a bar before a subcommand: "client|id". */
  readonly name: string;
  /** The last word of the name, in upper case. */
  readonly word: string;
  readonly flags: Flag;
  readonly categories: Category;
  readonly arity: number;
  readonly parameters: readonly SyntaxNode[];
  readonly keySpecs: readonly KeySpec[];
  /** Where the first key is likely to be: from the end if negative, and 0 for nowhere. */
  readonly firstKey: number;
  /** The distance between keys, if they go on to the end; otherwise 0. */
  readonly keyStep: number;
  /** Where a member or field of that key is likely to be, or 0. */
  readonly firstMember: number;
  readonly run: Handler;
  readonly subcommands: Command[] = [];

  constructor(
    /** From 0 up, for tables with a row for each command. */
    readonly id: number,
    readonly declaration: Declared,
    readonly family: Family,
    readonly parent: Command | undefined,
  ) {
    const { nameWords, keys, moreKeys = [] } = declaration;
    const words = declaration.syntax.split(' ');
    this.name = words.slice(0, nameWords).join('|').toLowerCase();
    this.word = words[nameWords - 1];
    this.flags = declaration.flags ?? (0 as Flag);
    this.categories = withImpliedCategories(
      declaration.categories ?? (family.categories as Category),
      this.flags,
    );
    this.parameters = parseSyntax(words.slice(nameWords).join(' '));
    const least = nameWords + minWords(this.parameters);
    this.arity = declaration.arity ?? (this.parameters.every(isFixed) ? least : -least);
    const uses = [keys ?? (this.flags & Flag.Write ? 'RW update' : 'RO access')].flat() as KeyUse[];
    this.keySpecs = [...deriveKeySpecs(this.parameters, nameWords, uses), ...moreKeys];
    [this.firstKey, this.keyStep] = likelyKeys(this.keySpecs);
    // The last parameter counts even if it is optional, as GEOPOS's members are.
    const likely = [...this.parameters.flatMap(requiredWords), this.parameters.at(-1)?.text ?? ''];
    const memberAt = likely.findIndex((word) => /^(member1?|field)$/.test(word));
    this.firstMember = this.firstKey > 0 && memberAt >= 0 ? nameWords + memberAt : 0;
    this.run = declaration.run;
  }

  accepts(wordCount: number): boolean {
    return this.arity > 0 ? wordCount === this.arity : wordCount >= -this.arity;
  }

  /** The flags that guards judge this request by. */
  flagsFor(client: Client, args: Args): Flag {
    return this.declaration.flagsFor?.(client, args) ?? this.flags;
  }

  findKeys(args: Args): KeyRef[] {
    return this.declaration.findKeys?.(args) ?? findKeysBySpecs(this.keySpecs, args);
  }
}
