import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { onTestFinished } from 'vitest';
import { startServer } from '../../src';
import { Wire } from '../support/wire';

/** A server through the public API, with a client and ways to get more. All end with the test. */
export async function embed(options = {}) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  const connect = async () => {
    const wire = options.listen === false ? new Wire(server.connect()) : await Wire.connect(server.port);
    onTestFinished(() => wire.close());
    await wire.call('PING');
    return wire;
  };
  const ioredis = (...words) => {
    const redis = new Redis(...words).on('error', () => {});
    onTestFinished(() => redis.disconnect());
    return redis;
  };
  return { server, connect, ioredis, wire: await connect() };
}

/** Each opens a client that is still connecting, and gives the same few methods. It ends with the test. */
export const CLIENTS = {
  ioredis(url) {
    const redis = new Redis(url).on('error', () => {});
    onTestFinished(() => redis.disconnect());
    return {
      call: (...words) => redis.call(...words),
      subscribe: (channel, listener) => redis.on('message', (_, text) => listener(text)).subscribe(channel),
    };
  },
  'node-redis'(url) {
    const redis = createClient({ url }).on('error', () => {});
    redis.connect().catch(() => {});
    onTestFinished(() => redis.destroy());
    return {
      call: (...words) => redis.sendCommand(words.map(String)),
      subscribe: (channel, listener) => redis.subscribe(channel, listener),
    };
  },
};
