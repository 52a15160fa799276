// npm run bench -- [names…] [options]; see docs/benchmarks.md. Linux only: it uses taskset and /proc.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Bench } from './support/bench';
import { stolenMs } from './support/host';
import { type Table, toMarkdown } from './support/report';
import { keep, publish, RESULTS } from './support/results';
import { CLIENT_CORE, isInstalled, type ServerName } from './support/servers';
import { measureRows } from './support/throughput';

const { values: flags, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    help: { type: 'boolean', default: false },
    quick: { type: 'boolean', default: false },
    only: { type: 'string', default: '' },
    peers: { type: 'string', default: 'Redis,Valkey' },
    node: { type: 'string', default: process.execPath },
    'also-node': { type: 'string' },
    rounds: { type: 'string', default: '3' },
    tries: { type: 'string', default: '3' },
    publish: { type: 'boolean', default: false },
    profile: { type: 'boolean', default: false },
  },
});

function majorVersionOf(node: string): number {
  return Number.parseInt(execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }), 10);
}

async function main(): Promise<void> {
  if (flags.publish) return publish();
  const files = ['rows', 'scenarios'].flatMap((kind) =>
    readdirSync(join(__dirname, kind)).map((it) => join(__dirname, kind, it)),
  );
  const byName = new Map(files.map((file) => [basename(file, '.ts'), file]));
  const choices = [...byName.keys()].join(', ');
  if (flags.help) return console.log(`The options are in docs/benchmarks.md. The benchmarks are: ${choices}`);
  const unknown = names.find((name) => !byName.has(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${choices}`);

  const peers = (['Redis', 'Valkey'] as const).filter((it) =>
    flags.peers.toLowerCase().includes(it.toLowerCase()),
  );
  const servers: ServerName[] = ['Mayfly', ...peers.filter(isInstalled)];
  const otherNode = flags['also-node']?.split(' ') ?? [];
  if (otherNode.length > 0) servers.push(`Mayfly on Node ${majorVersionOf(otherNode[0])}`);
  const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${RESULTS}`] : [];
  const node = [...flags.node.split(' '), ...profiling];
  const bench = new Bench({
    servers,
    quick: flags.quick,
    rounds: flags.quick ? 1 : Number(flags.rounds),
    tries: Number(flags.tries),
    node,
    otherNode,
    only: new RegExp(flags.only),
  });
  execFileSync('taskset', ['-acp', CLIENT_CORE, String(process.pid)]);
  mkdirSync(RESULTS, { recursive: true });

  for (const name of names.length > 0 ? names : byName.keys()) {
    const { scenario, title, rows, peers: able, isLong } = await import(byName.get(name) as string);
    // Those that take many minutes run only when they are named.
    if (isLong && names.length === 0) continue;
    const [stolenBefore, startedAt] = [stolenMs(), performance.now()];
    const tables: Table[] = scenario ? await scenario(bench) : [await measureRows(bench, title, rows, able)];
    console.log(tables.map(toMarkdown).join('\n'));
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    console.error(
      `  ${name} took ${seconds} s, in which the host took ${stolenMs() - stolenBefore} ms of CPU`,
    );
    if (!flags.quick && !flags.only) keep(name, tables);
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
