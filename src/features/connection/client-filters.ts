// The filters that CLIENT LIST and CLIENT KILL choose connections by: Redis's, and those that Valkey adds.

import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { INT32_MAX, INT64_MAX, parseInt64 } from '../../base/numbers/int64';
import type { Client } from '../../engine/client';
import { readSwitch } from '../../engine/shared/administration';
import { type ClientTest, readClientType, secondsSince } from '../../engine/shared/client-types';
import type { Args } from '../../resp/args';
import type { Context } from './host';

const BAD_ID = new ReplyError('ERR client-id should be greater than 0');
const BAD_DATABASE = new ReplyError('ERR DB is not an integer or out of range');
const NEGATION = 'NOT-';
const FLAG_LETTERS = /^[OSMPxbtRBdcuAUreTIiEN]*$/;
const CAPABILITY_LETTERS = /^r*$/;

/** Reads the value at `index`. */
type Filter = (args: Args, index: number, context: Context, asker: Client) => ClientTest;

function equalTo(fieldOf: (client: Client) => string | undefined): Filter {
  return (args, index) => {
    const wanted = args.text(index);
    return (client) => wanted !== '' && fieldOf(client) === wanted;
  };
}

function atLeast(name: string, secondsOf: (client: Client, context: Context) => number): Filter {
  return (args, index, context) => {
    const seconds = args.integer(index, new ReplyError(`ERR ${name} is not an integer or out of range`));
    if (seconds <= 0) throw new ReplyError(`ERR ${name} should be greater than 0`);
    return (client) => secondsOf(client, context) >= seconds;
  };
}

function havingLetters(
  name: string,
  known: RegExp,
  lettersOf: (client: Client, context: Context) => string,
): Filter {
  return (args, index, context) => {
    const wanted = args.text(index);
    const filter = args.is(index - 1, name.toUpperCase()) ? 'provided' : args.text(index - 1).toUpperCase();
    if (!known.test(wanted))
      throw new ReplyError(`ERR Unknown ${name} found in the ${filter} filter: ${wanted}`);
    const letters = [...new Set(wanted)];
    return (client) => letters.every((letter) => lettersOf(client, context).includes(letter));
  };
}

/** Where the list of ids that starts at `index` ends. */
function endOfIds(args: Args, index: number): number {
  let end = index + 1;
  while (end < args.count && parseInt64(args.bytes(end)) !== undefined) end++;
  return end;
}

/** These also come with NOT- in front. */
const NEGATABLE: Readonly<Record<string, Filter>> = {
  TYPE: readClientType,
  ID(args, index) {
    const words = args.range(index, endOfIds(args, index));
    const ids = new Set(words.map((_, i) => args.integerBetween(index + i, 1, INT64_MAX, BAD_ID)));
    return ({ id }) => ids.has(id);
  },
  USER(args, index, { acl }) {
    const name = args.text(index);
    if (!acl.hasUser(name)) throw new ReplyError(`ERR No such user '${name}'`);
    return ({ userName }) => userName === name;
  },
  ADDR: equalTo(({ link }) => link?.address),
  LADDR: equalTo(({ link }) => link?.localAddress),
  IP: equalTo(({ link }) => /^\[?(.*?)]?:[1-9]\d*$/.exec(link?.address ?? '')?.[1]),
  NAME: equalTo(({ name }) => name),
  'LIB-NAME': equalTo(({ libraryName }) => libraryName),
  'LIB-VER': equalTo(({ libraryVersion }) => libraryVersion),
  DB(args, index, { engine: { keyspace } }) {
    const id = args.integerBetween(index, -INT32_MAX - 1, INT32_MAX, BAD_DATABASE);
    if (id < 0 || id >= keyspace.databaseCount)
      throw new ReplyError(`ERR DB number should be between 0 and ${keyspace.databaseCount - 1}`);
    return ({ db }) => db.id === id;
  },
  FLAGS: havingLetters('flags', FLAG_LETTERS, (client, { clientList }) => clientList.flagsOf(client)),
  CAPA: havingLetters('capa', CAPABILITY_LETTERS, ({ followsRedirects }) => (followsRedirects ? 'r' : '')),
};

const PLAIN: Readonly<Record<string, Filter>> = {
  MAXAGE: atLeast('maxage', (client) => secondsSince(client, client.createdAt)),
  IDLE: atLeast('idle', (client, { clientList }) => clientList.idleSecondsOf(client)),
  SKIPME(args, index, _context, asker) {
    const skips = readSwitch(args, index, 'YES', 'NO');
    return (client) => !skips || client !== asker;
  },
};

const NAMES = [...Object.keys(PLAIN), ...Object.keys(NEGATABLE).flatMap((name) => [name, NEGATION + name])];

export const FILTER_SYNTAX =
  `[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID client-id [client-id ...]] [USER username]
  [ADDR ip:port] [LADDR ip:port] [SKIPME <YES | NO>] [MAXAGE seconds] [IDLE seconds] [NAME name] [LIB-NAME libname]
  [LIB-VER libver] [DB index] [FLAGS letters] [CAPA letters] [IP address]`.replace(/\s+/g, ' ');

export function filterNamed(args: Args, index: number): string | undefined {
  return NAMES.find((name) => args.is(index, name));
}

/** The connections that pass all of the filters from the third word on. One that is given twice takes its last value. */
export function chooseClients(asker: Client, args: Args, context: Context, skipsAsker: boolean): Client[] {
  const tests = new Map<string, ClientTest>([['SKIPME', (client) => !skipsAsker || client !== asker]]);
  for (let i = 2; i < args.count; ) {
    const given = filterNamed(args, i++);
    if (!given || i === args.count) throw SYNTAX_ERROR;
    const name = given.replace(NEGATION, '');
    const test = (PLAIN[name] ?? NEGATABLE[name])(args, i, context, asker);
    tests.set(given, given === name ? test : (client) => !test(client));
    i = name === 'ID' ? endOfIds(args, i) : i + 1;
  }
  const all = [...tests.values()];
  return [...context.engine.clients.values()].filter((client) => all.every((test) => test(client)));
}
