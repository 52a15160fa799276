import { VALUE } from '../support/core';
import type { Dataset, Row } from '../support/throughput';

function listening(count: number, ...subscription: string[]): Dataset {
  return {
    async load(server) {
      for (let i = 0; i < count; i++) {
        const wire = await server.connect();
        await wire.call(...subscription);
        // Read and drop the messages without decoding them.
        wire.socket.removeAllListeners('data').resume();
      }
    },
  };
}

const command = ['PUBLISH', 'news:today', VALUE];

export const title = 'Pub/sub, pipeline 64';
export const rows: readonly Row[] = [
  { name: 'PUBLISH to 1', data: listening(1, 'SUBSCRIBE', 'news:today'), command },
  { name: 'PUBLISH to 100', data: listening(100, 'SUBSCRIBE', 'news:today'), command, requests: 32_000 },
  {
    name: 'PUBLISH to 10 by pattern',
    data: listening(10, 'PSUBSCRIBE', 'news:*'),
    command,
    requests: 192_000,
  },
];
