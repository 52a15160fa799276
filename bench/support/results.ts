// The latest full-size result of each benchmark is kept in build/bench, and can be published from there.

import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { drawChart } from './chart';
import { type Table, toMarkdown } from './report';
import { ROOT } from './servers';
import { summarize } from './summary';

export const RESULTS: string = join(ROOT, 'build/bench');
const CHART = join(RESULTS, 'chart.svg');
const PAGE = join(ROOT, 'docs/benchmarks.md');
/** The page has `<!-- core -->` and `<!-- /core -->` around each benchmark's tables. */
const SECTION = /(<!-- ([\w-]+) -->\n).*?(<!-- \/\2 -->)/gs;

function load(name: string): Table[] | undefined {
  const path = join(RESULTS, `${name}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

export function keep(name: string, tables: readonly Table[]): void {
  writeFileSync(join(RESULTS, `${name}.json`), JSON.stringify(tables));
  const [lateness, speed, memory] = ['lateness', 'traffic', 'key-memory'].map(load);
  if (lateness && speed && memory) writeFileSync(CHART, drawChart(lateness, speed[0], memory[0]));
}

/** Undefined unless every file of rows has a result. */
function loadSummary(): Table[] | undefined {
  const names = readdirSync(join(ROOT, 'bench/rows')).map((file) => basename(file, '.ts'));
  const tables = names.flatMap((name) => load(name)?.map((table) => [name, table] as const) ?? []);
  return tables.length === names.length ? summarize(Object.fromEntries(tables)) : undefined;
}

export function publish(): void {
  const page = readFileSync(PAGE, 'utf8').replace(SECTION, (section, open, name, close) => {
    const tables = name === 'summary' ? loadSummary() : load(name);
    return tables ? open + tables.map(toMarkdown).join('\n') + close : section;
  });
  writeFileSync(PAGE, page);
  if (existsSync(CHART)) copyFileSync(CHART, join(ROOT, 'docs/chart.svg'));
}
