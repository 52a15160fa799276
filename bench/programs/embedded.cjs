// One measurement of an in-process server, in a fresh process: node --expose-gc embedded.cjs <job> <name> <peers>
// It prints its figures as JSON.

const { createRequire } = require('node:module');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const [job, name, peersFolder] = process.argv.slice(2);
const requirePeer = createRequire(join(peersFolder, 'package.json'));
const ROUND_TRIPS = 10_000;
const PIPELINE = 100;

function overTcp(server) {
  return { close: () => server.close(), client: (Redis) => new Redis(server.port, '127.0.0.1') };
}

const CONTENDERS = {
  Mayfly: { load: () => require('../..'), start: async ({ startServer }) => overTcp(await startServer()) },
  'Mayfly, no port': {
    load: () => require('../..'),
    async start({ startServer }) {
      const server = await startServer({ listen: false });
      return { close: () => server.close(), client: (Redis) => new Redis({ Connector: server.Connector }) };
    },
  },
  'ioredis-mock': {
    load: () => requirePeer('ioredis-mock'),
    async start(Mock) {
      const mock = new Mock();
      return { close: () => mock.disconnect(), client: () => mock };
    },
  },
  'js-redis-server': {
    load: () => requirePeer('js-redis-server'),
    async start({ createRedisServer }) {
      // It has no host option, and hands `port` to `net.Server.listen`: a number would open every interface.
      return overTcp(await createRedisServer({ port: { host: '127.0.0.1', port: 0 } }));
    },
  },
};

async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return [performance.now() - startedAt, result];
}

async function heldKib() {
  await sleep(20);
  gc();
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1024;
}

const JOBS = {
  async cold({ load, start }) {
    const [importMs, module] = await timed(load);
    const starts = [];
    for (let i = 0; i < 22; i++) {
      const [ms, server] = await timed(() => start(module));
      starts.push(ms);
      await server.close();
    }
    const later = starts.slice(1).sort((a, b) => a - b);
    return { 'Import, ms': importMs, 'First start, ms': starts[0], 'Later starts, ms': later[10] };
  },

  async roundTrips({ load, start }) {
    const server = await start(load());
    const redis = server.client(requirePeer('ioredis'));
    const oneByOne = async () => {
      for (let i = 0; i < ROUND_TRIPS; i += 2) {
        await redis.set(`key:${i}`, i);
        if ((await redis.get(`key:${i}`)) !== String(i)) throw new Error('Wrong reply');
      }
    };
    const pipelined = async () => {
      for (let first = 0; first < ROUND_TRIPS; first += PIPELINE) {
        await redis
          .pipeline(Array.from({ length: PIPELINE }, (_, i) => ['set', `key:${first + i}`, i]))
          .exec();
      }
    };
    const microseconds = async (work) => {
      await work();
      return ((await timed(work))[0] * 1000) / ROUND_TRIPS;
    };
    const figures = {
      'ioredis round trip, µs': await microseconds(oneByOne),
      'ioredis pipelined SET, µs': await microseconds(pipelined),
    };
    redis.disconnect();
    await server.close();
    return figures;
  },

  async memory({ load, start }) {
    const module = load();
    const cycle = async (count) => {
      for (let i = 0; i < count; i++) await (await start(module)).close();
    };
    await cycle(1000);
    const before = await heldKib();
    await cycle(1000);
    const after = await heldKib();
    const idle = await Promise.all(Array.from({ length: 100 }, () => start(module)));
    const each = ((await heldKib()) - after) / idle.length;
    await Promise.all(idle.map((server) => server.close()));
    return { 'An idle server, KiB': each, 'Growth over 1,000 starts and closes, KiB': after - before };
  },
};

JOBS[job](CONTENDERS[name]).then((figures) => console.log(JSON.stringify(figures)));
