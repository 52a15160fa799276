import * as bullScripts from 'bullmq/dist/cjs/scripts';
import type { Scenario } from '../support/bench';
import type { Figures } from '../support/report';
import type { RunningServer } from '../support/servers';

const SCRIPTS = Object.values<{ content: string }>(bullScripts).flatMap(({ content }) => content ?? []);

/** One at a time, as a client's first connection does. */
async function loadAll(server: RunningServer): Promise<Figures> {
  const wire = await server.connect();
  await wire.call('PING');
  const [startedAt, cpuBefore] = [performance.now(), server.cpuNs()];
  for (const script of SCRIPTS) {
    const reply = await wire.call('SCRIPT', 'LOAD', script);
    if (reply.error) throw new Error(`${server.name}: ${reply.error}`);
  }
  return {
    Elapsed: Math.round(performance.now() - startedAt),
    'Server CPU': Math.round((server.cpuNs() - cpuBefore) / 1e6),
  };
}

export const scenario: Scenario = async (bench) => {
  const figures = await bench.medians(() => bench.onEach({}, loadAll));
  return [bench.table(`SCRIPT LOAD of BullMQ's ${SCRIPTS.length} scripts into a new process, ms`, figures)];
};
