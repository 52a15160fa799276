// Mixed traffic, on a new process for each round: its first commands, its steady cost, and its memory after.

import { Random } from '../../src/base/random';
import type { Bench, Scenario } from '../support/bench';
import { COST, comparisonHeadings, SPEED, timesTheBestPeer } from '../support/comparison';
import { undisturbed } from '../support/host';
import { encodeBatch, replay, withoutErrors } from '../support/load';
import type { Cell, Figures, Table } from '../support/report';
import type { RunningServer } from '../support/servers';
import { FULL_CACHE, TWITTER } from '../traffic/caches';
import { CHAT } from '../traffic/chat';
import { JOB_QUEUE } from '../traffic/job-queue';
import { Draw, type Profile, pipelinesOf } from '../traffic/profile';
import { WEB_APP } from '../traffic/web-app';

const PROFILES = [WEB_APP, JOB_QUEUE, FULL_CACHE, ...TWITTER, CHAT];
const CONNECTIONS = 24;
const MB = 1e6;

/** In order, on one server. The second only fills it and warms it up. */
const PHASES = [
  { figure: 'first', commands: 100_000, pipeline: 64 },
  { figure: 'filling', commands: 1_400_000, pipeline: 64 },
  { figure: 'deep', commands: 1_000_000, pipeline: 64 },
  { figure: 'shallow', commands: 500_000, pipeline: 16 },
] as const;

interface Work {
  readonly figure: string;
  readonly commands: number;
  readonly batches: readonly Buffer[];
}

function prepare(profile: Profile): Work[] {
  const draw = new Draw(new Random(1));
  return PHASES.map(({ figure, commands, pipeline }) => {
    const work = { figure, commands: 0, batches: [] as Buffer[] };
    // Each batch ends in a PING.
    for (const group of pipelinesOf(profile, draw, commands, pipeline - 1)) {
      work.commands += group.length + 1;
      work.batches.push(encodeBatch(group));
    }
    return work;
  });
}

async function measure(server: RunningServer, phases: readonly Work[]): Promise<Figures> {
  const figures: Record<string, number> = {};
  await withoutErrors(server, async () => {
    for (const { figure, commands, batches } of phases) {
      const before = server.cpuNs();
      await replay(server, batches, CONNECTIONS);
      figures[figure] = (server.cpuNs() - before) / commands;
    }
  });
  return { ...figures, resident: server.residentBytes() / MB };
}

type Results = ReadonlyMap<string, readonly Figures[]>;

/** With each Mayfly's figure compared to the best peer's. */
function tabulate(
  { servers }: Bench,
  results: Results,
  title: string,
  figure: string,
  heading: typeof SPEED | typeof COST,
): Table {
  const rows = [...results].map(([name, figures]): Cell[] => {
    const costs = figures.map((it) => it[figure]);
    const ratios = timesTheBestPeer(servers, costs).map((it) => (heading === SPEED ? 1 / it : it));
    return [name, ...costs.map(Math.round), ...ratios];
  });
  return { title, columns: ['', ...servers, ...comparisonHeadings(servers, heading)], rows };
}

export const scenario: Scenario = async (bench) => {
  const results = new Map<string, Figures[]>();
  for (const profile of PROFILES.filter(({ name }) => bench.options.only.test(name))) {
    const phases = prepare(profile);
    const round = (): Promise<Figures[]> => bench.onEach(profile.settings ?? {}, (it) => measure(it, phases));
    results.set(profile.name, await bench.medians(() => undisturbed(bench.options.tries, round)));
  }
  return [
    tabulate(bench, results, 'CPU per command at pipeline 64, ns', 'deep', SPEED),
    tabulate(bench, results, 'CPU per command at pipeline 16, ns', 'shallow', SPEED),
    tabulate(bench, results, "CPU per command for a new process's first 100,000, ns", 'first', COST),
    tabulate(bench, results, 'Resident memory after 3M commands, MB', 'resident', COST),
  ];
};
