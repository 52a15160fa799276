import { command, DATALESS } from '../../../engine/command';
import type { Listing } from '../../../engine/modules/declaration';
import type { Contributions } from '../../../engine/modules/modules';
import { REPORT_BY_SHARD } from '../../../engine/shared/administration';
import type { Context } from '../context';

/** In Redis's order. A section of a module's own comes after these. */
const TITLES = [
  'Server',
  'Clients',
  'Memory',
  'Persistence',
  'Stats',
  'Replication',
  'CPU',
  'Hotkeys',
  'Modules',
  'Commandstats',
  'Errorstats',
  'Latencystats',
  'Cluster',
  'Keyspace',
  'Keysizes',
  'Streams',
];
/** These are shown only on request. */
const LONG_SECTIONS = ['Commandstats', 'Latencystats', 'Streams', 'Search'];
/** Who names one of these wants it up to date, and can wait. */
const COUNTED_SECTIONS = ['keysizes', 'streams'];

function isWanted(title: string, wanted: ReadonlySet<string>): boolean {
  if (wanted.has(title.toLowerCase()) || wanted.has('all') || wanted.has('everything')) return true;
  return (wanted.size === 0 || wanted.has('default')) && !LONG_SECTIONS.includes(title);
}

function describeListing({ name, version }: Listing): string {
  return `module:name=${name},ver=${version},api=1,filters=0,usedby=[],using=[],options=[]`;
}

function formatSection(modules: Contributions, title: string): string {
  const lines = Object.entries(modules.info(title)).map(([name, value]) => `${name}:${value}`);
  if (title === 'Modules') lines.unshift(...modules.listings.map(describeListing));
  // A value such as a file's name must not be able to add a line.
  return [`# ${title}`, ...lines].map((line) => `${line.replace(/[\r\n]/g, ' ')}\r\n`).join('');
}

export const info = command({
  syntax: 'INFO [section [section ...]]',
  summary: 'Describes the server and its counters.',
  flags: DATALESS,
  categories: ['dangerous'],
  tips: REPORT_BY_SHARD,
  run(client, args, { engine: { modules, blocking }, keySizes }: Context) {
    const wanted = new Set(args.range(1).map((word) => word.toString().toLowerCase()));
    const titles = [...new Set([...TITLES, ...modules.infoSections])].filter((title) =>
      isWanted(title, wanted),
    );
    const answer = (): void =>
      client.reply.verbatim(titles.map((title) => formatSection(modules, title)).join('\r\n'));
    if (COUNTED_SECTIONS.some((name) => wanted.has(name)) && client.mayBlock && !keySizes.isCurrent)
      blocking.parkUntil(client, keySizes.recount(), answer);
    else answer();
  },
});
