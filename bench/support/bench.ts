import { type Figures, medianFigures, type Table } from './report';
import { launch, type RunningServer, type ServerName, type Settings } from './servers';

/** A measurement of its own kind: each file in bench/scenarios exports one as `scenario`. */
export type Scenario = (bench: Bench) => Promise<Table[]>;

export interface BenchOptions {
  readonly servers: readonly ServerName[];
  /** Smaller sizes and one round: for trying things out, not for publishing. */
  readonly quick: boolean;
  /** How many times each row, wait or lateness is timed. */
  readonly rounds: number;
  /** How many times a round is tried, at most, while the machine's host takes CPU away. */
  readonly tries: number;
  /** The Node binary that runs Mayfly, and its flags. */
  readonly node: readonly string[];
  /** The same for the server that is named after its Node. */
  readonly otherNode: readonly string[];
  /** Only the rows whose names match. */
  readonly only: RegExp;
}

/** What every scenario is given. */
export class Bench {
  readonly servers: readonly ServerName[];
  readonly quick: boolean;

  constructor(readonly options: BenchOptions) {
    this.servers = options.servers;
    this.quick = options.quick;
  }

  /** The full size, or a tenth of it in a quick run. */
  size(full: number): number {
    return this.quick ? Math.ceil(full / 10) : full;
  }

  start(name: ServerName, settings: Settings = {}): Promise<RunningServer> {
    return launch(name, this.nodeOf(name), settings);
  }

  nodeOf(name: ServerName): readonly string[] {
    return name === 'Mayfly' ? this.options.node : this.options.otherNode;
  }

  /** Measures on a fresh server of each kind in turn, and returns the results in the order of `servers`. */
  async onEach<Result>(
    settings: Settings,
    measure: (server: RunningServer) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const name of this.servers) {
      const server = await this.start(name, settings);
      results.push(await measure(server).finally(() => server.stop()));
    }
    return results;
  }

  /** Repeats a measurement that gives figures for some servers, and returns the median of each. */
  async medians(measure: () => Promise<Figures[]>): Promise<Figures[]> {
    const rounds: Figures[][] = [];
    while (rounds.length < this.options.rounds) rounds.push(await measure());
    return rounds[0].map((_, server) => medianFigures(rounds.map((round) => round[server])));
  }

  /** A table with a column for each server, from each server's figures by row name. */
  table(title: string, figures: readonly Figures[]): Table {
    const rows = Object.keys(figures[0]).map((name) => [name, ...figures.map((it) => it[name])]);
    return { title, columns: ['', ...this.servers], rows };
  }
}
