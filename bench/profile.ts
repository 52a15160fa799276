// Prints where the time went in the newest profile of `npm run bench -- --profile`: npx tsx bench/profile.ts

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(__dirname, '../build/bench');
const SHOWN = 30;

interface ProfileNode {
  readonly hitCount: number;
  readonly callFrame: { readonly functionName: string; readonly lineNumber: number };
}

const newest = readdirSync(FOLDER)
  .filter((name) => name.endsWith('.cpuprofile'))
  .sort()
  .at(-1);
const nodes: ProfileNode[] = JSON.parse(readFileSync(join(FOLDER, String(newest)), 'utf8')).nodes;
const hits = new Map<string, number>();
for (const { hitCount, callFrame } of nodes.filter((node) => node.callFrame.functionName !== '(idle)')) {
  const name = `${callFrame.functionName}:${callFrame.lineNumber + 1}`;
  hits.set(name, (hits.get(name) ?? 0) + hitCount);
}
const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
for (const [name, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, SHOWN)) {
  console.log(`${((100 * count) / total).toFixed(1).padStart(5)}%  ${name}`);
}
