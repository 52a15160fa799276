import { Bench, type Scenario } from './bench';
import { isMayfly } from './servers';
import { measureRows, type Row } from './throughput';

/** For commands that no peer has. With no ratios, the rows stay out of the summary. */
export function onMayflyAlone(title: string, rows: readonly Row[]): Scenario {
  return async ({ options }) => {
    const bench = new Bench({ ...options, servers: options.servers.filter(isMayfly) });
    const table = await measureRows(bench, title, rows);
    return [{ title, columns: table.columns, rows: table.rows.slice(0, -1) }];
  };
}
