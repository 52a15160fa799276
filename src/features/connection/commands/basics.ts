import { wrongArity } from '../../../base/errors';
import { command, DATALESS, Flag } from '../../../engine/command';
import { readDatabaseId } from '../../../engine/shared/databases';
import type { Context } from '../host';

const ALWAYS_ALLOWED =
  Flag.NoScript | DATALESS | Flag.Fast | Flag.NoAuth | Flag.AllowBusy | Flag.Unqueued | Flag.WhileSubscribed;

export const ping = command({
  syntax: 'PING [message]',
  summary: 'Replies PONG, or with the message.',
  flags: Flag.Fast | Flag.WhileSubscribed,
  tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
  run({ reply, subscriptionCount }, args) {
    if (args.count > 2) throw wrongArity('ping');
    if (subscriptionCount > 0 && reply.protocol === 2)
      reply.texts(['pong', args.count > 1 ? args.text(1) : '']);
    else if (args.count > 1) reply.bulk(args.bytes(1));
    else reply.simple('PONG');
  },
});

export const echo = command({
  syntax: 'ECHO message',
  summary: 'Replies with the message.',
  flags: DATALESS | Flag.Fast,
  run: ({ reply }, args) => reply.bulk(args.bytes(1)),
});

export const select = command({
  syntax: 'SELECT index',
  summary: "Changes the connection's database.",
  flags: DATALESS | Flag.Fast,
  databases: () => [1],
  run(client, args, { engine, cluster }: Context) {
    const id = readDatabaseId(args, 1);
    if (id !== 0) cluster.forbid('SELECT');
    client.db = engine.keyspace.database(id);
    client.reply.ok();
  },
});

export const quit = command({
  syntax: 'QUIT',
  arity: -1,
  summary: 'Closes the connection.',
  flags: ALWAYS_ALLOWED,
  run(client) {
    client.reply.ok();
    client.closeAfterReply();
  },
});

export const reset = command({
  syntax: 'RESET',
  summary: 'Puts the connection back as it was when it opened.',
  flags: ALWAYS_ALLOWED,
  run(client, _args, { engine }: Context) {
    engine.resetClient(client);
    client.readsFromReplicas = false;
    client.reply.simple('RESET');
  },
});
