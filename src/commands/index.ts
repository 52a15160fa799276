import { Category } from '../engine/command';
import { Registry } from '../engine/commands/registry';
import * as acl from '../features/acl/commands';
import * as embedding from '../features/clock/commands';
import * as cluster from '../features/cluster/commands';
import * as connection from '../features/connection/commands';
import * as keys from '../features/keys/commands';
import * as memory from '../features/memory/commands';
import * as persistence from '../features/persistence/commands';
import * as pubsub from '../features/pubsub/commands';
import * as replication from '../features/replication/commands';
import * as scripting from '../features/scripting/commands';
import * as server from '../features/server/commands';
import * as transactions from '../features/transactions/commands';
import * as bitmaps from '../types/bitmap/commands';
import * as geo from '../types/geo/commands';
import * as hashes from '../types/hash/commands';
import * as hyperloglog from '../types/hyperloglog/commands';
import * as lists from '../types/list/commands';
import * as sets from '../types/set/commands';
import * as streams from '../types/stream/commands';
import * as strings from '../types/string/commands';
import * as sortedSets from '../types/zset/commands';

/** Every command. A family's module exports its declarations and nothing else. */
export const REGISTRY: Registry = new Registry([
  { group: 'generic', categories: Category.Keyspace, commands: keys },
  { group: 'string', categories: Category.String, commands: strings },
  { group: 'hash', categories: Category.Hash, commands: hashes },
  { group: 'list', categories: Category.List, commands: lists },
  { group: 'set', categories: Category.Set, commands: sets },
  { group: 'sorted-set', categories: Category.SortedSet, commands: sortedSets },
  { group: 'stream', categories: Category.Stream, commands: streams },
  { group: 'bitmap', categories: Category.Bitmap, commands: bitmaps },
  { group: 'hyperloglog', categories: Category.HyperLogLog, commands: hyperloglog },
  { group: 'geo', categories: Category.Geo, commands: geo },
  { group: 'pubsub', categories: 0, commands: pubsub },
  { group: 'transactions', categories: Category.Transaction, commands: transactions },
  { group: 'scripting', categories: Category.Scripting, commands: scripting },
  { group: 'connection', categories: Category.Connection, commands: connection },
  {
    group: 'server',
    categories: 0,
    commands: { ...server, ...acl, ...memory, ...persistence, ...replication, ...embedding },
  },
  { group: 'cluster', categories: 0, commands: cluster },
]);
