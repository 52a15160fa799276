// MIGRATE's talk with the other server. Redis stops altogether until it is over. Here only writes wait, which
// is enough to keep a key from changing between being sent and being deleted. Inside a transaction, all commands
// wait, so that none sees half of it.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Int64 } from '../../base/numbers/int64';
import type { Client } from '../../engine/client';
import { Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import { replyErrorOf } from '../../engine/shared/failures';
import type { Request, RespClient } from '../../resp/client';
import type { NetworkOffer } from '../offers/network';
import { Connections } from './connections';
import type { Host } from './host';

/** The replies are OK or an error, so a peer that sends more than this for each is something else. */
const MAX_REPLY_BYTES = 64 * 1024;

const CANNOT_READ = new ReplyError('IOERR error or timeout reading to target instance');

export interface Migrant {
  readonly key: Slice;
  /** 0 for none. */
  readonly ttlMs: Int64;
  readonly payload: Buffer;
}

export interface Migration {
  readonly host: string;
  readonly port: number;
  readonly databaseId: Int64;
  /** The longest silence. */
  readonly timeoutMs: number;
  readonly credentials: readonly Slice[];
  readonly copies: boolean;
  readonly replaces: boolean;
  readonly migrants: readonly Migrant[];
}

export class Migrations {
  readonly connections: Connections;
  private isStopped = false;

  constructor(
    readonly engine: Host,
    network: NetworkOffer,
  ) {
    this.connections = new Connections(network);
  }

  /** Answers the client at the end. */
  begin(client: Client, migration: Migration): void {
    const { db } = client;
    const arrived: Slice[] = [];
    const guard = client.transaction ? postponeAll : postponeWrites;
    const { effects, dispatcher } = this.engine;
    const conclude = (): void => {
      const moved = migration.copies ? [] : arrived.filter((key) => db.delete(key));
      if (moved.length > 0) effects.emit(db, 'DEL', moved);
      dispatcher.guards.toggle(Stage.Pause, guard, false);
      this.engine.resumePostponed();
    };
    dispatcher.guards.toggle(Stage.Pause, guard, true);
    const done = this.transfer(migration, arrived);
    if (client.transaction) this.suspendUntil(client, done, conclude);
    else this.parkUntil(client, done, conclude);
  }

  stop(): void {
    this.isStopped = true;
    this.connections.closeAll();
  }

  private parkUntil(client: Client, done: Promise<void>, conclude: () => void): void {
    const { engine } = this;
    const concludeAsClient = (): void => {
      // The deletion is the client's own write, for its next WAIT.
      engine.dispatcher.current = client;
      conclude();
      engine.effects.endUnit();
      engine.dispatcher.current = undefined;
    };
    const concluded = done.finally(() => this.isStopped || engine.turn(concludeAsClient));
    engine.blocking.parkUntil(client, concluded, () => client.reply.ok());
  }

  private suspendUntil(client: Client, done: Promise<void>, conclude: () => void): void {
    const { engine } = this;
    const resume = (answer: () => void): void => {
      if (this.isStopped) return;
      engine.resume(() => {
        conclude();
        answer();
      });
    };
    engine.suspension.begin(client);
    done.then(
      () => resume(() => client.reply.ok()),
      (error: unknown) => resume(() => engine.dispatcher.replyWithError(client, error)),
    );
  }

  /** Adds to `arrived` each key that the target has confirmed, even if it fails later. */
  private transfer(migration: Migration, arrived: Slice[]): Promise<void> {
    const { credentials, databaseId, migrants, replaces, timeoutMs } = migration;
    const login = credentials.length > 0 ? [['AUTH', ...credentials.map((word) => word.view())]] : [];
    const restores = migrants.map(({ key, ttlMs, payload }) => [
      'RESTORE',
      key.view(),
      ttlMs,
      payload,
      ...(replaces ? ['REPLACE'] : []),
    ]);
    return this.connections.use(migration, timeoutMs, async (target) => {
      // The keys wait for this to succeed, or they might land in the wrong database.
      await exchange(target, [...login, ['SELECT', databaseId]]);
      await exchange(target, restores, (i) => arrived.push(migrants[i].key));
    });
  }
}

/** Sends the requests and reads all their replies. Rejects with the first error among them. */
async function exchange(
  target: RespClient,
  requests: readonly Request[],
  onSuccess?: (i: number) => void,
): Promise<void> {
  let problem: string | undefined;
  target.send(requests);
  for (let i = 0; i < requests.length; i++) {
    const reply = await target.readReply(MAX_REPLY_BYTES).catch(() => {
      target.close();
      throw CANNOT_READ;
    });
    if (Buffer.isBuffer(reply) && reply.toString() === 'OK') onSuccess?.(i);
    else problem ??= reply instanceof Error ? reply.message : 'a reply other than OK';
  }
  if (problem !== undefined) throw replyErrorOf(`ERR Target instance replied with error: ${problem}`);
}

const postponeAll: Guard = () => 'postpone';

const postponeWrites: Guard = (client, command, args) => {
  if (client.kind === 'script' || client.isReplaying || client.wait) return;
  return command.flagsFor(client, args) & (Flag.Write | Flag.MayReplicate) ? 'postpone' : undefined;
};
