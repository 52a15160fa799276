import type { Slice } from '../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../base/errors';
import type { Args } from '../../resp/args';
import { Command, command, DATALESS, type Declared, subcommand } from '../command';
import { NameTable } from './name-table';
import type { Family } from './signature';

const MAX_ECHOED_BYTES = 128;

export interface Member {
  readonly declared: Declared;
  readonly family: Family;
}

/** All that starts with one word. Its ids run on from `firstId`. */
interface Listed {
  own: Member | undefined;
  readonly subcommands: Member[];
  firstId: number;
}

/**
 * Finds commands by the bytes of their names. A server uses few of them, so a declaration is read only when its
 * command is first asked for. The answers never change, so servers share it.
 */
export class Registry {
  /** How many commands there are, subcommands included. */
  readonly size: number = 0;
  /** By `id`: those that have been asked for. */
  readonly known: Command[];
  private readonly byWord = new NameTable<Command>();
  private readonly listed = new Map<string, Listed>();
  private longestWord = 0;

  constructor(members: Iterable<Member>) {
    for (const member of members) this.list(member);
    for (const listed of this.listed.values()) {
      const helpCount = Number(lacksHelp(listed.subcommands));
      listed.firstId = this.size;
      this.size += 1 + listed.subcommands.length + helpCount;
    }
    this.known = new Array(this.size).fill(undefined);
  }

  get topLevel(): Command[] {
    return Array.from(this.listed.keys(), (word) => this.topLevelNamed(word) as Command);
  }

  /** All that can have run. */
  get used(): Command[] {
    return this.known.filter(Boolean);
  }

  /** Subcommands too, by `id`. */
  get all(): Command[] {
    return this.topLevel.flatMap((it) => [it, ...it.subcommands]);
  }

  /** The command that a request names. Where it names no subcommand that exists, that is the container. */
  resolve(args: Args): Command | undefined {
    const found = this.byWord.find(args.items[0]) ?? this.topLevelNamed(args.items[0]);
    if (!found?.isContainer) return found;
    return subcommandOf(found, args) ?? found;
  }

  /** By a name such as "get" or "client|id", in any letter case. */
  named(name: string): Command | undefined {
    const lower = name.toLowerCase();
    const found = this.topLevelNamed(lower.split('|')[0]);
    return found?.name === lower ? found : found?.subcommands.find((it) => it.name === lower);
  }

  private list(member: Member): void {
    const { syntax, nameWords } = member.declared;
    const [word] = syntax.split(' ', 1);
    const listed = this.listed.get(word) ?? { own: undefined, subcommands: [], firstId: 0 };
    if (nameWords === 2) listed.subcommands.push(member);
    else if (listed.own) throw new Error(`Two commands are named ${word}`);
    else listed.own = member;
    this.listed.set(word, listed);
    this.longestWord = Math.max(this.longestWord, word.length);
  }

  private topLevelNamed(name: Slice | string): Command | undefined {
    if (name.length > this.longestWord) return undefined;
    const word = String(name).replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    const listed = this.listed.get(word);
    return listed && (this.known[listed.firstId] ?? this.build(word, listed));
  }

  private build(word: string, { own, subcommands, firstId }: Listed): Command {
    const { declared, family } = own ?? { declared: container(word), family: subcommands[0].family };
    const top = new Command(firstId, declared, family, undefined);
    const members = lacksHelp(subcommands)
      ? [...subcommands, { declared: helpFor(top), family }]
      : subcommands;
    for (const [i, member] of members.entries()) {
      top.subcommands.push(new Command(firstId + 1 + i, member.declared, member.family, top));
    }
    top.isContainer = members.length > 0;
    for (const it of [top, ...top.subcommands]) this.known[it.id] = it;
    this.byWord.add(word, top);
    return top;
  }
}

/** A container gets the usual HELP, unless it declares its own. */
function lacksHelp(subcommands: readonly Member[]): boolean {
  return subcommands.length > 0 && !subcommands.some(({ declared }) => declared.syntax.includes(' HELP '));
}

function subcommandOf(parent: Command, args: Args): Command | undefined {
  return parent.subcommands.find((it) => args.is(1, it.word));
}

function container(word: string): Declared {
  return command({
    syntax: `${word} subcommand [argument ...]`,
    arity: -2,
    summary: `Groups the ${word} subcommands.`,
    categories: [],
    run(_client, args) {
      throw unknownSubcommand(args);
    },
  });
}

function helpFor(parent: Command): Declared {
  const { categories } = parent.declaration;
  return subcommand({
    syntax: `${parent.word} HELP`,
    summary: 'Lists the subcommands.',
    flags: DATALESS,
    categories: categories?.length ? categories : undefined,
    run({ reply }) {
      const lines = parent.subcommands.flatMap(({ declaration }) => [
        declaration.syntax.slice(parent.word.length + 1),
        `    ${declaration.summary}`,
      ]);
      reply.array(lines.length + 1);
      reply.simple(`${parent.word} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`);
      for (const line of lines) reply.simple(line);
    },
  });
}

/** A word as Redis echoes it in errors: up to a limit or its first NUL. */
export function echo(word: Slice, limit: number = MAX_ECHOED_BYTES): string {
  return word.part(0, Math.min(word.length, limit)).toString().split('\0')[0];
}

function unknownSubcommand(args: Args): ReplyError {
  const name = args.text(0).toUpperCase();
  return new ReplyError(`ERR unknown subcommand '${echo(args.bytes(1))}'. Try ${name} HELP.`);
}

/** For a subcommand that does not like its options. */
export function subcommandSyntaxError(args: Args): ReplyError {
  const [name, word] = [args.text(0).toUpperCase(), echo(args.bytes(1))];
  return new ReplyError(
    `ERR unknown subcommand or wrong number of arguments for '${word}'. Try ${name} HELP.`,
  );
}

export function unknownCommand(args: Args): ReplyError {
  let shown = '';
  for (let i = 1; i < args.count && shown.length < MAX_ECHOED_BYTES; i++) {
    shown += `'${echo(args.bytes(i), MAX_ECHOED_BYTES - shown.length)}' `;
  }
  const rest = shown && `, with args beginning with: ${shown}`;
  return new ReplyError(`ERR unknown command '${echo(args.bytes(0))}'${rest}`);
}

/** Throws unless the request names a command and has a fitting number of words. */
export function assertWellFormed(found: Command | undefined, args: Args): asserts found is Command {
  if (!found) throw unknownCommand(args);
  if (found.isContainer && args.count > 1) throw unknownSubcommand(args);
  if (!found.accepts(args.count)) throw wrongArity(found.family.hasUpperCaseNames ? found.word : found.name);
}
