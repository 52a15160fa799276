import type { Args } from '../../resp/args';
import { Flag, impliedCategories } from './flags';
import {
  deriveKeySpecs,
  findKeysBySpecs,
  type KeyRef,
  type KeySpec,
  type KeyUse,
  likelyKeys,
} from './key-specs';
import { isFixed, minWords, parseSyntax, requiredWords, type SyntaxNode } from './syntax';

/** All that is known of a command, said once: dispatch, ACL, COMMAND and the docs are derived from it. */
export interface Description {
  /** The synopsis. It gives the arity, and the positions of values named key, source, destination and the like. */
  readonly syntax: string;
  readonly summary: string;
  readonly flags?: Flag;
  /** ACL categories, in place of the module's. Those that the flags imply are added. */
  readonly categories?: readonly string[];
  /** For each key in the synopsis. The default is "RW update" for a write, and otherwise "RO access". */
  readonly keys?: KeyUse | readonly KeyUse[];
  /** Keys whose position the synopsis does not give. */
  readonly moreKeys?: readonly KeySpec[];
  /** For keys that no specification can find. */
  readonly findKeys?: (args: Args) => KeyRef[];
  /** The databases that it reaches besides its keys' own: all of them, or the indexes of the words that name some. */
  readonly databases?: 'all' | ((args: Args) => number[]);
  /** The word that its type's `prefetch` is given, where the synopsis does not call that a member or a field. */
  readonly memberAt?: number;

  /** Only where Redis's differs from what the synopsis implies. Negative means "at least". */
  readonly arity?: number;
  /** Redis's hints to cluster clients, such as "request_policy:all_shards". */
  readonly tips?: readonly string[];
}

export interface NamedDescription extends Description {
  readonly nameWords: 1 | 2;
}

/** What a module's commands have in common. */
export interface Family {
  /** The module's place in the list. */
  readonly moduleId: number;
  /** As in COMMAND DOCS. */
  readonly group: string;
  /** The module's name in MODULE LIST. */
  readonly listedAs: string | undefined;
  readonly hasUpperCaseNames?: boolean;
  readonly categories: readonly string[];
}

/** All that follows from a command's description. */
export class Signature {
  /** In lower case, with a bar before a subcommand: "client|id". */
  readonly name: string;
  /** The last word of the name, in upper case. */
  readonly word: string;
  readonly flags: Flag;
  readonly categories: ReadonlySet<string>;
  readonly arity: number;
  readonly parameters: readonly SyntaxNode[];
  readonly keySpecs: readonly KeySpec[];
  /** Where the first key is likely to be: from the end if negative, and 0 for nowhere. */
  readonly firstKey: number;
  /** The distance between keys, if they go on to the end; otherwise 0. */
  readonly keyStep: number;
  /** Where a member or field of that key is likely to be, or 0. */
  readonly firstMember: number;

  constructor(
    /** From 0 up, for tables with a row for each command. */
    readonly id: number,
    readonly declaration: NamedDescription,
    readonly family: Family,
    readonly parent: Signature | undefined,
  ) {
    const { nameWords, keys, moreKeys = [] } = declaration;
    const words = declaration.syntax.split(' ');
    this.name = words.slice(0, nameWords).join('|').toLowerCase();
    this.word = words[nameWords - 1];
    this.flags = declaration.flags ?? (0 as Flag);
    const stated = declaration.categories ?? family.categories;
    this.categories = new Set([...stated, ...impliedCategories(this.flags, stated)]);
    this.parameters = parseSyntax(words.slice(nameWords).join(' '));
    const least = nameWords + minWords(this.parameters);
    this.arity = declaration.arity ?? (this.parameters.every(isFixed) ? least : -least);
    const uses = [keys ?? (this.flags & Flag.Write ? 'RW update' : 'RO access')].flat() as KeyUse[];
    this.keySpecs = [...deriveKeySpecs(this.parameters, nameWords, uses), ...moreKeys];
    [this.firstKey, this.keyStep] = likelyKeys(this.keySpecs);
    // The last parameter counts even if it is optional, as GEOPOS's members are.
    const likely = [...this.parameters.flatMap(requiredWords), this.parameters.at(-1)?.text ?? ''];
    const memberAt = likely.findIndex((word) => /^(member1?|field)$/.test(word));
    this.firstMember =
      declaration.memberAt ?? (this.firstKey > 0 && memberAt >= 0 ? nameWords + memberAt : 0);
  }

  accepts(wordCount: number): boolean {
    return this.arity > 0 ? wordCount === this.arity : wordCount >= -this.arity;
  }

  findKeys(args: Args): KeyRef[] {
    return this.declaration.findKeys?.(args) ?? findKeysBySpecs(this.keySpecs, args);
  }
}
