import { Redis } from 'ioredis';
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
