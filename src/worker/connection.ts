// A connection like the app's own, through whichever client the app uses.

import type { EventEmitter } from 'node:events';
import type { RedisClient } from './api';

interface Ioredis extends EventEmitter {
  duplicate(overrides?: object): Ioredis;
  callBuffer(command: string, ...words: string[]): Promise<unknown>;
  disconnect(): void;
}

interface NodeRedis extends EventEmitter {
  readonly isOpen: boolean;
  duplicate(): NodeRedis;
  connect(): Promise<unknown>;
  sendCommand(words: string[], options: object): Promise<unknown>;
  /** From version 5 on. */
  destroy?(): void;
  disconnect(): Promise<void>;
}

/** What an app may have set for its own commands, and would break a read that waits for news. */
const IOREDIS_OVERRIDES = {
  keyPrefix: '',
  enableOfflineQueue: true,
  enableAutoPipelining: false,
  commandTimeout: undefined,
  socketTimeout: undefined,
  blockingTimeout: undefined,
};
const BULK_STRING = '$'.charCodeAt(0);
/** As version 4 and later versions spell "give bytes". */
const NODE_REDIS_OPTIONS = {
  returnBuffers: true,
  typeMapping: { [BULK_STRING]: Buffer },
  timeout: undefined,
};

/** The stream or the group is gone, as after FLUSHALL. */
export function isGroupMissing(error: unknown): boolean {
  return /^(NOGROUP|UNBLOCKED)/.test((error as Error).message);
}

export function isGroupThere(error: unknown): boolean {
  return /^BUSYGROUP/.test((error as Error).message);
}

interface Link {
  send(words: string[]): Promise<unknown>;
  close(): void;
}

function isIoredis(client: RedisClient): client is Ioredis {
  return 'callBuffer' in client;
}

function throughIoredis(client: Ioredis, onError: (error: unknown) => void): Link {
  const own = client.duplicate(IOREDIS_OVERRIDES).on('error', onError);
  return { send: ([command, ...words]) => own.callBuffer(command, ...words), close: () => own.disconnect() };
}

function throughNodeRedis(client: NodeRedis, onError: (error: unknown) => void): Link {
  const own = client.duplicate().on('error', onError);
  const connected = own.connect();
  const close = (): void => {
    if (own.isOpen) own.destroy ? own.destroy() : own.disconnect().catch(onError);
  };
  return { send: (words) => connected.then(() => own.sendCommand(words, NODE_REDIS_OPTIONS)), close };
}

/**
 * It opens on first use. The worker does its own reconnecting: a connection that has failed is dropped,
 * even for an error reply, since a READONLY means that the server is no longer the primary.
 */
export class Connection {
  private link: Link | undefined = undefined;
  private readonly waiting = new Set<(error: unknown) => void>();

  constructor(private readonly client: RedisClient) {}

  /** Bulk strings come as Buffers. */
  send(...words: (string | number)[]): Promise<unknown> {
    this.link ??= this.open();
    const { link } = this;
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      link
        .send(words.map(String))
        .then(resolve, (error) =>
          this.link === link && !isGroupMissing(error) && !isGroupThere(error)
            ? this.drop(error)
            : reject(error),
        )
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** Fails the commands that wait, which a client that is reconnecting would not. */
  drop(reason: unknown = new Error('The connection was closed')): void {
    const { link, waiting } = this;
    this.link = undefined;
    for (const reject of waiting) reject(reason);
    waiting.clear();
    link?.close();
  }

  private open(): Link {
    const { client } = this;
    const onError = (error: unknown): void => {
      if (this.link === link) this.drop(error);
    };
    const link = isIoredis(client)
      ? throughIoredis(client, onError)
      : throughNodeRedis(client as NodeRedis, onError);
    return link;
  }
}
