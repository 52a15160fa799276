import { Bench } from '../support/bench';
import { KEY, STRINGS, VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Table } from '../support/report';
import { isMayfly, type ServerName } from '../support/servers';
import { type Dataset, measureRows, type Row } from '../support/throughput';

const READ = { command: ['GET', KEY], requests: 320_000 };

/** The usual strings, and then a command. */
function after(...words: string[]): Dataset {
  return {
    async load(server, bench) {
      await STRINGS.load?.(server, bench);
      await server.call(...words);
    },
  };
}

const BY_PEER: readonly {
  readonly peer?: ServerName;
  readonly title: string;
  readonly rows: readonly Row[];
}[] = [
  {
    peer: 'Redis',
    title: "Redis 8.6's hot keys and LRM eviction",
    rows: [
      { name: 'GET under HOTKEYS', data: after('HOTKEYS', 'START', 'METRICS', '2', 'CPU', 'NET'), ...READ },
      {
        name: 'SET at the limit, allkeys-lrm',
        data: {
          settings: { maxmemory: '64mb', 'maxmemory-policy': 'allkeys-lrm' },
          load: (server) => fill(server, 800_000, (i) => ['SET', `old:${padded(i)}`, VALUE, 'EX', 3600]),
        },
        command: ['SET', KEY, VALUE, 'EX', 3600],
        keyspace: 100_000_000,
      },
    ],
  },
  {
    peer: 'Valkey',
    title: "Valkey's rules for databases",
    rows: [{ name: 'GET as a user with db=0', data: after('ACL', 'SETUSER', 'default', 'db=0'), ...READ }],
  },
  {
    title: "Redis 8.12's BLESS",
    rows: [
      { name: 'BLESS SET', data: STRINGS, command: ['BLESS', 'SET', KEY, 'NO-EVICT'] },
      { name: 'BLESS GET', data: STRINGS, command: ['BLESS', 'GET', KEY] },
    ],
  },
];

/** Each beside the peer that has it. */
export async function scenario({ options }: Bench): Promise<Table[]> {
  const tables: Table[] = [];
  for (const { peer, title, rows } of BY_PEER) {
    const servers = options.servers.filter((name) => isMayfly(name) || name === peer);
    tables.push(await measureRows(new Bench({ ...options, servers }), `${title}, pipeline 64`, rows));
  }
  return tables;
}
