import { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import {
  type Command,
  command,
  DATALESS,
  type Declaration,
  type Declared,
  Flag,
  subcommand,
} from '../../engine/command';
import type { KeyUse } from '../../engine/commands/key-specs';
import { UNORDERED } from '../../engine/shared/administration';
import { commandMeantBy } from '../../engine/shared/requests';
import { type Structure, writeStructure } from '../../engine/shared/structured-reply';
import { Args } from '../../resp/args';
import { documentCommands } from './docs';
import type { Context, Host } from './host';
import { describeCommand, describeUse } from './info';

const NO_SUCH_COMMAND = new ReplyError('ERR Invalid command specified');
const KEYLESS = new ReplyError('ERR The command has no key arguments');
const BAD_ARITY = new ReplyError('ERR Invalid number of arguments specified for command');
const BAD_ARGUMENTS = new ReplyError('ERR Invalid arguments specified for command');

interface Query extends Pick<Declaration, 'syntax' | 'summary' | 'tips'> {
  answer(args: Args, context: Context, client: Client): Structure;
}

function query({ answer, ...declaration }: Query, declare: typeof command = subcommand): Declared<Context> {
  return declare<Context>({
    ...declaration,
    flags: DATALESS,
    categories: ['connection'],
    run: (client, args, context) => writeStructure(client.reply, answer(args, context, client)),
  });
}

/** As in Redis, a renamed command is listed under its real name. */
function offered({ dispatcher }: Host, commands: Command[]): Command[] {
  return commands.filter((it) => !(it.flags & Flag.Internal) && (dispatcher.renames?.isOffered(it) ?? true));
}

/** Undefined for a name that is unknown. With no names, all commands. */
function chooseCommands(engine: Host, args: Args): (Command | undefined)[] {
  if (args.count <= 2) return offered(engine, engine.registry.topLevel);
  const names = engine.dispatcher.renames ?? engine.registry;
  const named = args.range(2).map((name) => names.named(name.toString()));
  return named.map((it) => (it && it.flags & Flag.Internal ? undefined : it));
}

function describeChosen(args: Args, { engine, acl }: Context): Structure {
  const chosen = chooseCommands(engine, args);
  const descriptions = new Map([...new Set(chosen)].map((it) => [it, it && describeCommand(it, acl)]));
  return chosen.map((it) => descriptions.get(it) ?? null);
}

export const commandAll = query(
  {
    syntax: 'COMMAND [subcommand]',
    summary: 'Describes every command.',
    tips: [UNORDERED],
    answer: describeChosen,
  },
  command,
);

export const commandInfo = query({
  syntax: 'COMMAND INFO [command-name [command-name ...]]',
  summary: "Returns commands' arity, flags, keys and ACL categories.",
  tips: [UNORDERED],
  answer: describeChosen,
});

export const commandDocs = query({
  syntax: 'COMMAND DOCS [command-name [command-name ...]]',
  summary: "Returns commands' summaries and arguments.",
  tips: [UNORDERED],
  answer: (args, { engine }) =>
    documentCommands([...new Set(chooseCommands(engine, args))].filter((it) => it !== undefined)),
});

export const commandCount = query({
  syntax: 'COMMAND COUNT',
  summary: 'Counts the commands.',
  answer: (_args, { engine }) => offered(engine, engine.registry.topLevel).length,
});

function readFilter(args: Args): (command: Command) => boolean {
  if (args.count === 2) return () => true;
  if (args.count !== 5 || !args.is(2, 'FILTERBY')) throw SYNTAX_ERROR;
  const value = args.text(4).toLowerCase();
  const pattern = Slice.of(value);
  if (args.is(3, 'MODULE')) return ({ family }) => family.listedAs?.toLowerCase() === value;
  if (args.is(3, 'ACLCAT')) return (it) => it.categories.has(value);
  if (args.is(3, 'PATTERN')) return ({ name }) => matchesGlob(pattern, Slice.of(name));
  throw SYNTAX_ERROR;
}

export const commandList = query({
  syntax: 'COMMAND LIST [FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]',
  summary: 'Returns the names of commands and subcommands.',
  tips: [UNORDERED],
  answer: (args, { engine }) =>
    offered(engine, engine.registry.all)
      .filter(readFilter(args))
      .map(({ name }) => name),
});

/** The keys of the request that starts at the third word. */
function findKeys(args: Args, { engine }: Context, client: Client): { name: string; use: KeyUse }[] {
  const request = new Args(args.range(2));
  const found = commandMeantBy(engine, client, request);
  if (!found) throw NO_SUCH_COMMAND;
  const hasKeys = found.declaration.findKeys || found.keySpecs.some(({ use }) => !use.startsWith('not_key'));
  if (!hasKeys) throw KEYLESS;
  if (!found.accepts(request.count)) throw BAD_ARITY;
  const keys = found.findKeys(request);
  if (keys.length === 0 && !(found.flags & Flag.NoMandatoryKeys)) throw BAD_ARGUMENTS;
  return keys.map(({ index, use }) => ({ name: request.text(index), use }));
}

export const commandGetkeys = query({
  syntax: 'COMMAND GETKEYS command [arg [arg ...]]',
  summary: 'Returns the keys in a request.',
  answer: (...asked) => findKeys(...asked).map(({ name }) => name),
});

export const commandGetkeysandflags = query({
  syntax: 'COMMAND GETKEYSANDFLAGS command [arg [arg ...]]',
  summary: 'Returns the keys in a request, and what it does with each.',
  answer: (...asked) =>
    findKeys(...asked).map(({ name, use }) => [
      name,
      describeUse(use.replace(/ (incomplete|variable_flags)/g, '') as KeyUse),
    ]),
});
