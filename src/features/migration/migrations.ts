// MIGRATE's talk with the other server. Redis stops altogether until it is over. Here only writes wait, which
// is enough to keep a key from changing between being sent and being deleted.

import type { Socket } from 'node:net';
import { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { INT32_MAX, type Int64 } from '../../base/numbers/int64';
import type { Client } from '../../engine/client';
import { Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import { MAX_PORT } from '../../engine/settings/setting';
import { replyErrorOf } from '../../engine/shared/failures';
import { ReplyWriter } from '../../resp/writer';
import type { NetworkOffer } from '../offers/network';
import type { Host } from './host';

/** A connection is kept this long for the next MIGRATE to the same server. */
const IDLE_MS = 10_000;
/** The replies are OK or an error, so a peer that sends more than this for each is something else. */
const MAX_REPLY_BYTES = 64 * 1024;

const CANNOT_CONNECT = new ReplyError('IOERR error or timeout connecting to the client');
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

type Request = readonly (Slice | string)[];

export class Migrations {
  private readonly sockets = new Map<string, Socket>();
  private isStopped = false;

  constructor(
    readonly engine: Host,
    private readonly network: NetworkOffer,
  ) {}

  get socketCount(): number {
    return this.sockets.size;
  }

  /** Parks the client, and answers it at the end. */
  begin(client: Client, migration: Migration): void {
    const { engine } = this;
    const { db } = client;
    const arrived: Slice[] = [];
    const conclude = (): void => {
      const moved = migration.copies ? [] : arrived.filter((key) => db.delete(key));
      if (moved.length > 0) engine.effects.emit(db, 'DEL', moved);
      engine.dispatcher.guards.toggle(Stage.Pause, postponeWrites, false);
      engine.resumePostponed();
    };
    engine.dispatcher.guards.toggle(Stage.Pause, postponeWrites, true);
    const done = this.transfer(migration, arrived).finally(() => this.isStopped || engine.turn(conclude));
    engine.blocking.parkUntil(client, done, () => client.reply.ok());
  }

  stop(): void {
    this.isStopped = true;
    for (const socket of this.sockets.values()) socket.destroy();
  }

  /** Adds to `arrived` each key that the target has confirmed, even if it fails later. */
  private async transfer(migration: Migration, arrived: Slice[]): Promise<void> {
    const { credentials, databaseId, migrants, replaces, timeoutMs } = migration;
    const socket = this.socketFor(migration).setTimeout(Math.min(timeoutMs, INT32_MAX));
    const login = credentials.length > 0 ? [['AUTH', ...credentials]] : [];
    const restores = migrants.map(({ key, ttlMs, payload }) => [
      ...['RESTORE', key, String(ttlMs), Slice.of(payload)],
      ...(replaces ? ['REPLACE'] : []),
    ]);
    try {
      // The keys wait for this to succeed, or they might land in the wrong database.
      await this.exchange(socket, [...login, ['SELECT', String(databaseId)]]);
      await this.exchange(socket, restores, (i) => arrived.push(migrants[i].key));
    } finally {
      socket.setTimeout(IDLE_MS);
    }
  }

  private socketFor({ host, port }: Migration): Socket {
    if (!(port > 0 && port <= MAX_PORT) || host === '') throw CANNOT_CONNECT;
    const address = `${host}:${port}`;
    const kept = this.sockets.get(address);
    if (kept?.writable) return kept;
    const socket = this.network.connect({ host, port });
    for (const event of ['timeout', 'error', 'end']) socket.on(event, () => socket.destroy());
    socket.on('close', () => this.sockets.get(address) === socket && this.sockets.delete(address));
    this.sockets.set(address, socket);
    return socket;
  }

  /** Sends the requests and reads all their replies. Rejects with the first error among them. */
  private exchange(
    socket: Socket,
    requests: readonly Request[],
    onSuccess?: (i: number) => void,
  ): Promise<void> {
    socket.write(this.encode(requests));
    return new Promise((resolve, reject) => {
      let answered = 0;
      let bytesSinceReply = 0;
      let refusal: ReplyError | undefined;
      const onReply = (error?: Error): void => {
        if (answered === requests.length) return void socket.destroy();
        if (error) refusal ??= replyErrorOf(`ERR Target instance replied with error: ${error.message}`);
        else onSuccess?.(answered);
        bytesSinceReply = 0;
        if (++answered < requests.length) return;
        socket.off('data', onData).off('close', onClose);
        if (refusal) reject(refusal);
        else resolve();
      };
      // Loaded here, to keep it out of the package's import time.
      const Parser: typeof import('redis-parser') = require('redis-parser');
      const parser = new Parser({
        returnReply: (reply) => onReply(reply === 'OK' ? undefined : new Error('a reply other than OK')),
        returnError: onReply,
        returnFatalError: () => socket.destroy(),
      });
      const onData = (chunk: Buffer): void => {
        bytesSinceReply += chunk.length;
        try {
          parser.execute(chunk);
        } catch {
          socket.destroy();
        }
        if (bytesSinceReply > MAX_REPLY_BYTES) socket.destroy();
      };
      const onClose = (): void => reject(CANNOT_READ);
      if (socket.destroyed) onClose();
      socket.on('data', onData).on('close', onClose);
    });
  }

  private encode(requests: readonly Request[]): Buffer {
    const out = new ReplyWriter(this.engine.blocks);
    for (const words of requests) {
      out.array(words.length);
      for (const word of words) out.bulk(typeof word === 'string' ? Slice.of(word) : word);
    }
    return out.block.bytes.subarray(0, out.length);
  }
}

const postponeWrites: Guard = (client, command, args) => {
  if (client.kind === 'script' || client.isReplaying || client.wait) return;
  return command.flagsFor(client, args) & (Flag.Write | Flag.MayReplicate) ? 'postpone' : undefined;
};
