import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { command, DATALESS, Flag } from '../../engine/command';
import { RoutingError, Stage } from '../../engine/dispatch/guards';
import type { RequestReader } from '../../engine/dispatch/request-queue';
import { type CommandQueue, queueOf } from './queue';
import type { Transactions } from './transactions';

const CONTROL = Flag.NoScript | DATALESS | Flag.Fast | Flag.AllowBusy;
const EXEC = Flag.NoScript | Flag.SkipSlowlog | Flag.Unqueued | Flag.Wrapper | Flag.Quick;
const NESTED = new ReplyError('ERR MULTI calls can not be nested');
const EXEC_ALONE = new ReplyError('ERR EXEC without MULTI');
const DISCARD_ALONE = new ReplyError('ERR DISCARD without MULTI');
const LATE_WATCH = new ReplyError('ERR WATCH inside MULTI is not allowed');
const ABORTED = new ReplyError('EXECABORT Transaction discarded because of previous errors.');

export const multi = command({
  syntax: 'MULTI',
  summary: 'Starts queueing commands for EXEC.',
  flags: CONTROL | Flag.Unqueued,
  run(client, _args, transactions: Transactions) {
    if (client.transaction) throw NESTED;
    transactions.begin(client);
    client.reply.ok();
  },
});

export const exec = command({
  syntax: 'EXEC',
  summary: 'Runs the queued commands as one, unless a watched key has changed.',
  flags: EXEC | DATALESS,
  flagsFor: (client) => EXEC | (queueOf(client)?.flags ?? DATALESS),
  refused(client, error, transactions: Transactions) {
    transactions.discard(client);
    if (error instanceof RoutingError) return error;
    return new ReplyError(
      `EXECABORT Transaction discarded because of: ${error.message.replace(/^ERR /, '')}`,
    );
  },
  run(client, _args, transactions: Transactions) {
    const transaction = queueOf(client);
    if (!transaction) throw EXEC_ALONE;
    if (!transaction.hasFailed && !transactions.isWatchBroken(client))
      return runQueued(transactions, client, transaction);
    transactions.discard(client);
    if (transaction.hasFailed) throw ABORTED;
    client.reply.nilArray();
  },
});

function runQueued(transactions: Transactions, client: Client, transaction: CommandQueue): void {
  transactions.unwatch(client);
  client.reply.array(transaction.requests.length);
  runRest(transactions, client, transaction, transaction.run());
}

function runRest(
  transactions: Transactions,
  client: Client,
  transaction: CommandQueue,
  request: RequestReader,
): void {
  const { dispatcher, suspension } = transactions.engine;
  while (request.next()) {
    const { command, args } = request;
    try {
      // Permissions may have changed since the command was queued.
      if (dispatcher.guards.active) dispatcher.guards.admit(client, command, args, Stage.Permission);
      dispatcher.call(client, command, args);
    } catch (error) {
      dispatcher.replyWithError(client, error);
    }
    if (suspension.client)
      return suspension.andThen(runRest.bind(undefined, transactions, client, transaction, request));
  }
  transactions.complete(client, transaction);
}

export const discard = command({
  syntax: 'DISCARD',
  summary: 'Drops the queued commands, and stops watching keys.',
  flags: CONTROL | Flag.Unqueued,
  run(client, _args, transactions: Transactions) {
    if (!client.transaction) throw DISCARD_ALONE;
    transactions.discard(client);
    client.reply.ok();
  },
});

export const watch = command({
  syntax: 'WATCH key [key ...]',
  summary: 'Calls off the next EXEC if one of these keys changes or expires first.',
  flags: CONTROL | Flag.Unqueued,
  keys: 'RO',
  run(client, args, transactions: Transactions) {
    if (client.transaction) throw LATE_WATCH;
    for (let i = 1; i < args.count; i++) transactions.watch(client, args.key(i));
    client.reply.ok();
  },
});

export const unwatch = command({
  syntax: 'UNWATCH',
  summary: 'Stops watching keys.',
  flags: CONTROL,
  run(client, _args, transactions: Transactions) {
    transactions.unwatch(client);
    client.reply.ok();
  },
});
