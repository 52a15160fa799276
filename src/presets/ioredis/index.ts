// `mayflydb/ioredis`, to use in place of ioredis-mock: the real ioredis, whose every address leads to Mayfly.

import type { ClusterOptions, RedisOptions } from 'ioredis';
// Not the package's main file, for which this one may be standing in.
import * as command from 'ioredis/built/Command.js';
import * as redis from 'ioredis/built/Redis.js';
import type { MayflyServer } from '../../embed/api';
import { connectorFor } from '../../embed/connector';
import { presetServer } from '../slot';
import { startUnattended } from './unattended';

export interface Options extends RedisOptions {
  /** Keys to write first: an array is a list, a `Set` a set, and an object a hash. */
  readonly data?: Readonly<Record<string, unknown>>;
}

type Word = string | number | Buffer;

/** Without a preset, clients of one host and port share a server. */
const servers = new Map<string, Promise<MayflyServer>>();

const Connector = connectorFor(async ({ host, port }) => {
  const address = `${host}:${port}`;
  const server = servers.get(address) ?? startUnattended();
  servers.set(address, server);
  return (await server).connect();
});

/** These override the app's options, its URL's among them. `undefined` would not. */
function wayIn(): object {
  const server = presetServer();
  const plain = { tls: false, path: null, sentinels: null, username: null, enableOfflineQueue: true };
  if (!server) return { ...plain, password: null, Connector };
  const { host, port, url } = server;
  return { ...plain, host, port, family: 0, password: decodeURIComponent(new URL(url).password) || null };
}

export class Redis extends redis.default {
  constructor(...given: (Options | string | number | undefined)[]) {
    const { data = {}, ...options }: Options = Object.assign(
      {},
      ...given.filter((it) => typeof it === 'object'),
    );
    const address = given.filter((it) => typeof it !== 'object');
    // ioredis takes its arguments in any order, and the first to give an option wins.
    super(...([{ ...options, ...wayIn() }, ...address] as unknown as []));
    for (const [key, value] of Object.entries(data)) this.#seed(key, value);
  }

  static override createClient(...given: unknown[]): Redis {
    return new Redis(...(given as Options[]));
  }

  #seed(key: string, value: unknown): void {
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) {
      return void this.set(key, value as Word);
    }
    this.del(key);
    const isHash = !(Symbol.iterator in value);
    const items = isHash ? Object.entries(value).flat() : [...(value as Iterable<Word>)];
    if (items.length > 0) this.call(isHash ? 'HSET' : Array.isArray(value) ? 'RPUSH' : 'SADD', key, ...items);
  }
}

/** One connection, to one server that has every key. */
export class Cluster extends Redis {
  constructor(_nodes?: unknown, { redisOptions, keyPrefix, lazyConnect }: ClusterOptions = {}) {
    super({ keyPrefix, lazyConnect, ...redisOptions });
  }

  nodes(): Redis[] {
    return [this];
  }
}

export const Command: typeof command.default = command.default;
export default Redis;
