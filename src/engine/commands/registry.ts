import { Slice } from '../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../base/errors';
import type { Args } from '../../resp/args';
import { Command, command, DATALESS, type Declared, type Family, subcommand } from '../command';
import { NameTable } from './name-table';

const MAX_ECHOED_BYTES = 128;

/** Finds commands by the bytes of their names. It never changes, so servers share it. */
export class Registry {
  /** Subcommands too, by `id`. */
  readonly all: Command[] = [];
  readonly topLevel: Command[] = [];
  private readonly byWord = new NameTable<Command>();

  constructor(readonly families: readonly Family[]) {
    for (const nameWords of [1, 2]) {
      for (const family of families) {
        for (const declared of Object.values(family.commands)) {
          if (declared.nameWords === nameWords) this.add(declared, family);
        }
      }
    }
  }

  /** The command that a request names. Where it names no subcommand that exists, that is the container. */
  resolve(args: Args): Command | undefined {
    const found = this.byWord.find(args.items[0]);
    if (!found || found.subcommands.length === 0) return found;
    return subcommandOf(found, args) ?? found;
  }

  /** The same, but a subcommand that does not exist is no command. */
  resolveExactly(args: Args): Command | undefined {
    const found = this.resolve(args);
    return found && found.subcommands.length > 0 && args.count > 1 ? undefined : found;
  }

  /** By a name such as "get" or "client|id", in any letter case. */
  named(name: string): Command | undefined {
    const lower = name.toLowerCase();
    const found = this.byWord.find(Slice.of(lower.split('|')[0]));
    return found?.name === lower ? found : found?.subcommands.find((it) => it.name === lower);
  }

  private add(declared: Declared, family: Family): Command {
    const parent =
      declared.nameWords === 2 ? this.containerOf(declared.syntax.split(' ')[0], family) : undefined;
    const added = new Command(this.all.length, declared, family, parent);
    this.all.push(added);
    if (parent) {
      parent.subcommands.push(added);
      if (parent.subcommands.length === 1) this.add(helpFor(parent), parent.family);
    } else {
      this.byWord.add(added.word, added);
      this.topLevel.push(added);
    }
    return added;
  }

  private containerOf(word: string, family: Family): Command {
    return this.named(word) ?? this.add(container(word), family);
  }
}

function subcommandOf(parent: Command, args: Args): Command | undefined {
  return parent.subcommands.find((it) => args.is(1, it.word));
}

function container(word: string): Declared {
  return command({
    syntax: `${word} subcommand [argument ...]`,
    arity: -2,
    summary: `Groups the ${word} subcommands.`,
    categories: 0 as never,
    run(_client, args) {
      throw unknownSubcommand(args);
    },
  });
}

function helpFor(parent: Command): Declared {
  return subcommand({
    syntax: `${parent.word} HELP`,
    summary: 'Lists the subcommands.',
    flags: DATALESS,
    categories: parent.declaration.categories || undefined,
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

function unknownCommand(args: Args): ReplyError {
  let shown = '';
  for (let i = 1; i < args.count && shown.length < MAX_ECHOED_BYTES; i++) {
    shown += `'${echo(args.bytes(i), MAX_ECHOED_BYTES - shown.length)}' `;
  }
  return new ReplyError(`ERR unknown command '${echo(args.bytes(0))}', with args beginning with: ${shown}`);
}

/** Throws unless the request names a command and has a fitting number of words. */
export function assertWellFormed(found: Command | undefined, args: Args): asserts found is Command {
  if (!found) throw unknownCommand(args);
  if (found.subcommands.length > 0 && args.count > 1) throw unknownSubcommand(args);
  if (!found.accepts(args.count)) throw wrongArity(found.name);
}
