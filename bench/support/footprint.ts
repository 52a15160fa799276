import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from './bench';
import type { Table } from './report';
import type { RunningServer } from './servers';

/** Time for a server's background work, such as rehashing, to finish. */
const SETTLE_MS = 500;

export interface Footprint {
  readonly name: string;
  /** How many things the bytes are divided by. */
  readonly count: number;
  readonly load: (server: RunningServer, count: number) => Promise<unknown>;
}

/** How much a fresh server's resident set grows for each thing loaded. */
export async function measureFootprints(
  bench: Bench,
  title: string,
  footprints: readonly Footprint[],
): Promise<Table> {
  const rows = [];
  for (const { name, count, load } of footprints.filter((it) => bench.options.only.test(it.name))) {
    const bytes = await bench.onEach({}, async (server) => {
      const empty = server.residentBytes();
      await load(server, count);
      await sleep(SETTLE_MS);
      return (server.residentBytes() - empty) / count;
    });
    rows.push([name, ...bytes]);
  }
  return { title, columns: ['', ...bench.servers], rows };
}
