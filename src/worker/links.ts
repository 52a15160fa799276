// A copy of the app's client, whichever that is, behind one interface.

import type { EventEmitter } from 'node:events';
import type { RedisClient } from './api';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Bulk strings come as Buffers. */
export type Send = (words: string[]) => Promise<unknown>;

export interface Link {
  /** A cluster sends it to the node that has the key, or without one to any. */
  send(words: string[], key: string | undefined): Promise<unknown>;
  /** Of a cluster, as they were when the link was opened or last redirected. */
  primaries(): Promise<Send[]>;
  close(): void;
}

type OnError = (error: unknown) => void;

interface Ioredis extends EventEmitter {
  duplicate(...overrides: object[]): Ioredis;
  callBuffer(command: string, ...words: string[]): Promise<unknown>;
  disconnect(): void;
  /** A cluster's. */
  nodes(role: 'master'): Ioredis[];
}

interface NodeRedis extends EventEmitter {
  readonly isOpen: boolean;
  duplicate(overrides?: object): NodeRedis;
  connect(): Promise<unknown>;
  /** A cluster's takes a key, and whether it only reads, before the words and the options. */
  sendCommand(...parameters: unknown[]): Promise<unknown>;
  /** From version 5 on. */
  destroy?(): void;
  disconnect(): Promise<void>;
  /** A cluster's. */
  readonly masters: readonly unknown[];
  nodeClient(node: unknown): NodeRedis | Promise<NodeRedis>;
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
const IOREDIS_CLUSTER_OVERRIDES = { ...IOREDIS_OVERRIDES, scaleReads: 'master', shardedSubscribers: false };
const BULK_STRING = '$'.charCodeAt(0);
/** As version 4 and later versions spell "give bytes". */
const NODE_REDIS_OPTIONS = {
  returnBuffers: true,
  typeMapping: { [BULK_STRING]: Buffer },
  timeout: undefined,
};

export function isCluster(client: RedisClient): boolean {
  return 'nodes' in client || 'masters' in client;
}

/** `seeds`, if there are any, stand in for the nodes that a cluster's client was given. */
export function openLink(client: RedisClient, seeds: readonly Address[], onError: OnError): Link {
  return 'callBuffer' in client
    ? throughIoredis(client as Ioredis, seeds, onError)
    : throughNodeRedis(client as NodeRedis, seeds, onError);
}

function throughIoredis(client: Ioredis, seeds: readonly Address[], onError: OnError): Link {
  const own = isCluster(client) ? duplicateCluster(client, seeds) : client.duplicate(IOREDIS_OVERRIDES);
  own.on('error', onError);
  const sender =
    (target: Ioredis): Send =>
    ([command, ...words]) =>
      target.callBuffer(command.toLowerCase(), ...words);
  return {
    send: sender(own),
    primaries: () => own.callBuffer('ping').then(() => own.nodes('master').map(sender)),
    close: () => own.disconnect(),
  };
}

function duplicateCluster(client: Ioredis, seeds: readonly Address[]): Ioredis {
  const { redisOptions } = (client as Ioredis & { options: { redisOptions?: object } }).options;
  const overrides = { ...IOREDIS_CLUSTER_OVERRIDES, redisOptions: { ...redisOptions, ...IOREDIS_OVERRIDES } };
  return client.duplicate([...seeds], overrides);
}

function throughNodeRedis(client: NodeRedis, seeds: readonly Address[], onError: OnError): Link {
  const roots = seeds.length > 0 && { rootNodes: seeds.map((socket) => ({ socket })) };
  const own = isCluster(client)
    ? client.duplicate({ minimizeConnections: true, ...roots })
    : client.duplicate();
  const connected = own.on('error', onError).on('node-error', onError).connect();
  const sender =
    (target: NodeRedis | Promise<NodeRedis>): Send =>
    async (words) =>
      (await target).sendCommand(words, NODE_REDIS_OPTIONS);
  return {
    async send(words, key) {
      await connected;
      return isCluster(own) ? own.sendCommand(key, false, words, NODE_REDIS_OPTIONS) : sender(own)(words);
    },
    primaries: () => connected.then(() => own.masters.map((node) => sender(own.nodeClient(node)))),
    close() {
      if (own.isOpen) own.destroy ? own.destroy() : own.disconnect().catch(onError);
    },
  };
}
