import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { subcommand } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import { ADMIN, readSwitch } from '../../../engine/shared/administration';
import {
  CLIENT_TYPE_SYNTAX,
  type ClientTest,
  readClientType,
  secondsSince,
} from '../../../engine/shared/client-types';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';
import type { AclOffer } from '../../offers/acl';
import type { Context } from '../host';

const NO_SUCH_CLIENT = new ReplyError('ERR No such client');
const BAD_ID = new ReplyError('ERR client-id should be greater than 0');
const BAD_AGE = new ReplyError('ERR maxage is not an integer or out of range');
const AGE_TOO_LOW = new ReplyError('ERR maxage should be greater than 0');
const BAD_REASON = new ReplyError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
const UNBLOCKED = new ReplyError('UNBLOCKED client unblocked via CLIENT UNBLOCK');
const BAD_SCOPE = new ReplyError('ERR CLIENT PAUSE mode must be WRITE or ALL');

/** Each reads the value of a filter of CLIENT KILL. */
const FILTERS: Readonly<
  Record<string, (args: Args, index: number, killer: Client, acl: AclOffer) => ClientTest>
> = {
  TYPE: readClientType,
  ID(args, index) {
    const wanted = args.integerBetween(index, 1, INT64_MAX, BAD_ID);
    return ({ id }) => id === wanted;
  },
  MAXAGE(args, index) {
    const seconds = args.integer(index, BAD_AGE);
    if (seconds <= 0) throw AGE_TOO_LOW;
    return (client) => secondsSince(client, client.createdAt) >= seconds;
  },
  ADDR(args, index) {
    const address = args.text(index);
    return ({ link }) => link?.address === address;
  },
  LADDR(args, index) {
    const address = args.text(index);
    return ({ link }) => link?.localAddress === address;
  },
  USER(args, index, _killer, acl) {
    const name = args.text(index);
    if (!acl.hasUser(name)) throw new ReplyError(`ERR No such user '${name}'`);
    return ({ userName }) => userName === name;
  },
  SKIPME(args, index, killer) {
    const skips = readSwitch(args, index, 'YES', 'NO');
    return (client) => !skips || client !== killer;
  },
};

/** A filter that is given twice takes its last value. */
function readFilters(killer: Client, args: Args, acl: AclOffer): ClientTest {
  const tests = new Map<string, ClientTest>([['SKIPME', (client) => client !== killer]]);
  for (let i = 2; i < args.count; i += 2) {
    const name = Object.keys(FILTERS).find((word) => args.is(i, word));
    if (!name || i + 1 === args.count) throw SYNTAX_ERROR;
    tests.set(name, FILTERS[name](args, i + 1, killer, acl));
  }
  return (client) => [...tests.values()].every((test) => test(client));
}

export const clientKill = subcommand({
  syntax: `CLIENT KILL <ip:port | [ID client-id] [${CLIENT_TYPE_SYNTAX}] [USER username] [ADDR ip:port] [LADDR ip:port] [SKIPME <YES | NO>] [MAXAGE seconds]>`,
  arity: -3,
  summary: 'Closes the connections that match all of the filters.',
  flags: ADMIN,
  run(client, args, { engine, acl }: Context) {
    const isByAddress = args.count === 3;
    const test = isByAddress ? FILTERS.ADDR(args, 2, client, acl) : readFilters(client, args, acl);
    const victims = [...engine.clients.values()].filter(test);
    for (const victim of victims) victim.disconnect();
    if (!isByAddress) client.reply.integer(victims.length);
    else if (victims.length > 0) client.reply.ok();
    else throw NO_SUCH_CLIENT;
  },
});

export const clientUnblock = subcommand({
  syntax: 'CLIENT UNBLOCK client-id [TIMEOUT | ERROR]',
  summary: "Ends another connection's blocking command.",
  flags: ADMIN,
  run({ reply }, args, { engine }: Context) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const fails = args.is(3, 'ERROR');
    if (args.count === 4 && !fails && !args.is(3, 'TIMEOUT')) throw BAD_REASON;
    const target = engine.clients.get(args.integer(2));
    // A wait with no reply for a timeout is for work that cannot be called off.
    if (!target?.wait?.request && !target?.wait?.options.onTimeout) return reply.integer(0);
    const fail = (): void => {
      if (target.lastCommand) engine.stats.failedCalls[target.lastCommand.id]++;
      engine.dispatcher.replyWithError(target, UNBLOCKED);
    };
    engine.blocking.answer(target.wait, fails ? fail : undefined);
    reply.integer(1);
  },
});

export const clientPause = subcommand({
  syntax: 'CLIENT PAUSE timeout [WRITE | ALL]',
  summary: "Makes all clients' commands, or their writes, wait for some milliseconds.",
  flags: ADMIN,
  run({ reply }, args, { engine }: Context) {
    if (args.count > 4) throw subcommandSyntaxError(args);
    const scope = args.is(3, 'WRITE') ? 'write' : 'all';
    if (args.count === 4 && scope === 'all' && !args.is(3, 'ALL')) throw BAD_SCOPE;
    const until = readTimeoutMs(args, 2, engine.keyspace.now);
    // Here a timeout of 0 is no time at all.
    if (until !== Infinity) engine.pause.begin('client', scope, until);
    reply.ok();
  },
});

export const clientUnpause = subcommand({
  syntax: 'CLIENT UNPAUSE',
  summary: 'Ends CLIENT PAUSE early.',
  flags: ADMIN,
  run({ reply }, _args, { engine }: Context) {
    engine.pause.end('client');
    reply.ok();
  },
});
