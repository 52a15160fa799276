import type { ExpiryHandler, ExpiryWorker, RedisClient, WorkerOptions } from './api';
import { ClusterWorker } from './cluster-worker';
import { isCluster } from './links';
import type { Options } from './loops';
import { Worker } from './worker';

export type {
  Expiry,
  ExpiryHandler,
  ExpiryWorker,
  FieldExpiry,
  KeyExpiry,
  MemberExpiry,
  RedisClient,
  WorkerOptions,
} from './api';

const DEFAULT_RETRY_AFTER_MS = 30_000;

/**
 * Calls the handler for each expiry in the expiry stream of a server, or of every shard of a cluster,
 * one at a time and at least once.
 *
 * @example
 * const worker = onExpiry(redis, { stream: 'expired' }, async (expiry) => {
 *   if (expiry.kind === 'field') await releaseSeat(expiry.key, expiry.field);
 * });
 * await worker.close();
 */
export function onExpiry(
  client: RedisClient,
  options: WorkerOptions & { readonly buffers?: false },
  handler: ExpiryHandler,
): ExpiryWorker;
export function onExpiry(
  client: RedisClient,
  options: WorkerOptions & { readonly buffers: true },
  handler: ExpiryHandler<Buffer>,
): ExpiryWorker;
export function onExpiry(
  client: RedisClient,
  options: WorkerOptions,
  handler: ExpiryHandler | ExpiryHandler<Buffer>,
): ExpiryWorker {
  const { stream, retryAfterMs = 1 } = options ?? {};
  if (typeof client?.duplicate !== 'function')
    throw new TypeError('Expected an ioredis or node-redis client');
  if (typeof stream !== 'string' || stream === '')
    throw new TypeError("stream: expected the name in the server's expiry-stream setting");
  if (!Number.isSafeInteger(retryAfterMs) || retryAfterMs < 1)
    throw new TypeError('retryAfterMs: expected a positive integer');
  if (typeof handler !== 'function') throw new TypeError('Expected a function to handle each expiry');
  const Kind = isCluster(client) ? ClusterWorker : Worker;
  return new Kind({ client, nodes: [] }, withDefaults(options), handler as ExpiryHandler<string | Buffer>);
}

function withDefaults(options: WorkerOptions): Options {
  return {
    stream: options.stream,
    group: options.group ?? 'workers',
    consumer: options.consumer ?? 'worker',
    retryAfterMs: options.retryAfterMs ?? DEFAULT_RETRY_AFTER_MS,
    keepEntries: options.keepEntries ?? false,
    buffers: options.buffers ?? false,
    onError: options.onError ?? ((error) => console.error('Expiry worker:', error)),
  };
}
