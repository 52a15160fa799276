import { ReplyError } from '../../../base/errors';
import { REDIS_VERSION } from '../../../base/version';
import { command, DATALESS, Flag } from '../../../engine/command';
import { describeListings } from '../../../engine/shared/listings';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Context } from '../host';
import { zoneOf } from '../zone';
import { readClientName } from './names';

const BAD_VERSION = new ReplyError('ERR Protocol version is not an integer or out of range');
const NO_PROTOCOL = new ReplyError('NOPROTO unsupported protocol version');
const NOT_LOGGED_IN = new ReplyError(
  'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time',
);

export const hello = command({
  syntax: 'HELLO [protover [AUTH username password] [SETNAME clientname]]',
  summary: 'Chooses the protocol, and describes the server.',
  flags: Flag.NoScript | DATALESS | Flag.Fast | Flag.NoAuth | Flag.AllowBusy,
  redact: (args) =>
    args
      .range(0)
      .flatMap((word, i) => (word.is('AUTH') ? [i + 1, i + 2] : []))
      .filter((i) => i < args.count),
  run(client, args, { engine, cluster, acl, replication }: Context) {
    const { reply } = client;
    const protocol = args.count > 1 ? args.integer(1, BAD_VERSION) : reply.protocol;
    if (protocol !== 2 && protocol !== 3) throw NO_PROTOCOL;
    let { name } = client;
    let loginAt = 0;
    for (let i = 2; i < args.count; i++) {
      if (args.is(i, 'AUTH') && i + 2 < args.count) {
        loginAt = i + 1;
        i += 2;
      } else if (args.is(i, 'SETNAME') && i + 1 < args.count) name = readClientName(args, ++i);
      else throw new ReplyError(`ERR Syntax error in HELLO option '${args.text(i)}'`);
    }
    if (loginAt > 0) {
      acl.logIn(client, args.text(loginAt), args.text(loginAt + 1), args.text(0));
    }
    if (!client.authenticated) throw NOT_LOGGED_IN;
    client.name = name;
    reply.protocol = protocol;

    writeStructure(reply, {
      server: 'redis',
      version: REDIS_VERSION,
      proto: protocol,
      id: client.id,
      mode: cluster.isEnabled ? 'cluster' : 'standalone',
      role: replication.isReplica ? 'replica' : 'master',
      modules: describeListings(engine.modules),
      ...zoneOf(engine),
    });
  },
});
