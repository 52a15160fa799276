import { Category, command, DATALESS } from '../../../engine/command';
import type { Engine } from '../../../engine/engine';
import { REPORT_BY_SHARD } from '../../../engine/shared/administration';
import { SECTIONS } from '../info-sections';

/** These have a line for each command, so they are shown only on request. */
const LONG_SECTIONS = ['Commandstats', 'Latencystats'];

function isWanted(title: string, wanted: ReadonlySet<string>): boolean {
  if (wanted.has(title.toLowerCase()) || wanted.has('all') || wanted.has('everything')) return true;
  return (wanted.size === 0 || wanted.has('default')) && !LONG_SECTIONS.includes(title);
}

function formatSection(engine: Engine, title: string): string {
  const fields = { ...SECTIONS[title](engine) };
  for (const service of engine.services.values()) Object.assign(fields, service.info?.(title.toLowerCase()));
  const lines = Object.entries(fields).map(([name, value]) => `${name}:${value}`);
  // A value such as a file's name must not be able to add a line.
  return [`# ${title}`, ...lines].map((line) => `${line.replace(/[\r\n]/g, ' ')}\r\n`).join('');
}

export const info = command({
  syntax: 'INFO [section [section ...]]',
  summary: 'Describes the server and its counters.',
  flags: DATALESS,
  categories: Category.Dangerous,
  tips: REPORT_BY_SHARD,
  run({ engine, reply }, args) {
    const wanted = new Set(args.range(1).map((word) => word.toString().toLowerCase()));
    const titles = Object.keys(SECTIONS).filter((title) => isWanted(title, wanted));
    reply.verbatim(titles.map((title) => formatSection(engine, title)).join('\r\n'));
  },
});
