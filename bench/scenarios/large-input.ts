// Ten times the size should take about ten times as long.

import { encode } from '../../test/support/wire';
import type { Scenario } from '../support/bench';
import { fill, longestWaitDuring, padded, redisBenchmark } from '../support/load';
import type { RunningServer } from '../support/servers';

async function cpuMs(server: RunningServer, words: (string | Buffer)[]): Promise<number> {
  const [wire, request, before] = [await server.connect(), encode(words), server.cpuNs()];
  wire.socket.write(request);
  const reply = await wire.next();
  if (reply?.error) throw new Error(reply.error);
  return (server.cpuNs() - before) / 1e6;
}

export const scenario: Scenario = async (bench) => {
  const figures = await bench.onEach({}, async (server) => {
    const results: Record<string, number> = {};
    for (const mb of [10, 100, 500]) {
      results[`SET of ${mb} MB, CPU ms`] = await cpuMs(server, ['SET', 'big', Buffer.alloc(mb * 1e6)]);
    }
    for (const count of [100_000, 1_000_000]) {
      const keys = Array.from({ length: count }, (_, i) => padded(i));
      results[`EXISTS of ${count.toLocaleString('en-US')} keys, CPU ms`] = await cpuMs(server, [
        'EXISTS',
        ...keys,
      ]);
    }
    await fill(server, bench.size(100_000), (i) => [
      'SADD',
      'set',
      ...Array.from({ length: 100 }, (_, j) => `m${i * 100 + j}`),
    ]);
    results['DEL of a set of 10M: longest wait, ms'] = await longestWaitDuring(server, async () => {
      await server.call('DEL', 'set');
      await redisBenchmark(server, ['-n', 5000, '-c', 1, 'PING']);
    });
    return results;
  });
  return [bench.table('Large inputs', figures)];
};
