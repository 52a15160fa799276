// The declarations. Their handlers load with the rest of the cluster.

import { once } from '../../../base/once';
import { DATALESS, type Declared, Flag, type Handler, subcommand } from '../../../engine/command';
import { VARYING } from '../../../engine/shared/administration';
import { taking } from '../../../engine/shared/debug';
import { enabled } from '../declare';
import type { Control } from './control';

type Code = typeof import('./implementation');
type Name = keyof Code['handlers'];

export const code: () => Code = once(() => require('./implementation'));

const CHANGING = Flag.Admin | Flag.Stale | Flag.NoAsyncLoading;
const INSPECTING = Flag.Admin | Flag.Stale;
const SLOTS = 'slot [slot ...]';
const RANGES = 'start-slot end-slot [start-slot end-slot ...]';

function handlerOf(name: Name): Handler<Control | undefined> {
  return (client, args, state) => {
    const control = enabled(state);
    code().handlers[name](client, args, control);
  };
}

const TABLE: readonly [name: Name, syntax: string, summary: string, flags: Flag, tip?: string][] = [
  ['myid', 'MYID', "Returns the node's ID.", Flag.Stale],
  ['myshardid', 'MYSHARDID', "Returns the shard's ID.", Flag.Stale, VARYING],
  ['info', 'INFO', "Describes the cluster's state, and the traffic on the bus.", Flag.Stale, VARYING],
  ['nodes', 'NODES', 'Lists the nodes, as text.', Flag.Stale, VARYING],
  ['slots', 'SLOTS', 'Says which nodes have which slots.', DATALESS, VARYING],
  ['shards', 'SHARDS', 'Lists the shards, with their slots and nodes.', DATALESS, VARYING],
  ['links', 'LINKS', "Lists the bus's connections to and from other nodes.", Flag.Stale, VARYING],
  ['replicas', 'REPLICAS node-id', "Lists a primary's replicas, as text.", INSPECTING, VARYING],
  ['replicas', 'SLAVES node-id', 'The older name of CLUSTER REPLICAS.', INSPECTING, VARYING],
  [
    'countFailureReports',
    'COUNT-FAILURE-REPORTS node-id',
    'Counts the other primaries that say they cannot reach a node.',
    INSPECTING,
    VARYING,
  ],

  ['meet', 'MEET ip port [cluster-bus-port]', 'Joins this node and another in one cluster.', CHANGING],
  ['forget', 'FORGET node-id', 'Takes a node out of the cluster.', CHANGING],
  ['replicate', 'REPLICATE node-id', 'Makes this node a replica of a primary.', CHANGING],
  ['failover', 'FAILOVER [FORCE | TAKEOVER]', 'Has this replica take the place of its primary.', CHANGING],
  [
    'reset',
    'RESET [HARD | SOFT]',
    'Forgets all nodes and slots. HARD also takes a new ID.',
    Flag.Admin | Flag.NoScript | Flag.Stale,
  ],
  ['saveconfig', 'SAVECONFIG', 'Writes nodes.conf.', CHANGING],
  ['bumpepoch', 'BUMPEPOCH', "Gives this node's slots the newest epoch, asking nobody.", CHANGING, VARYING],
  ['setConfigEpoch', 'SET-CONFIG-EPOCH config-epoch', 'Gives a new node its first epoch.', CHANGING],

  ['addslots', `ADDSLOTS ${SLOTS}`, 'Takes slots that no node has.', CHANGING],
  ['addslotsrange', `ADDSLOTSRANGE ${RANGES}`, 'Takes ranges of slots that no node has.', CHANGING],
  ['delslots', `DELSLOTS ${SLOTS}`, 'Forgets who has some slots.', CHANGING],
  ['delslotsrange', `DELSLOTSRANGE ${RANGES}`, 'Forgets who has ranges of slots.', CHANGING],
  ['flushslots', 'FLUSHSLOTS', "Gives up this node's slots, if it has no keys.", CHANGING],
  [
    'setslot',
    'SETSLOT slot <IMPORTING node-id | MIGRATING node-id | NODE node-id | STABLE>',
    'Marks a slot as on its way to another node, or gives it to one.',
    CHANGING,
  ],
];

export const commands: Record<string, Declared<Control | undefined>> = Object.fromEntries(
  TABLE.map(([name, syntax, summary, flags, tip]) => [
    syntax,
    subcommand({ syntax: `CLUSTER ${syntax}`, summary, flags, tips: tip ? [tip] : [], run: handlerOf(name) }),
  ]),
);

export const debug: Record<string, Handler<Control | undefined>> = {
  CLUSTERLINK: taking(3, 3, handlerOf('killLink')),
  INTERNAL_SECRET: taking(0, 0, handlerOf('checksumSecret')),
  'DROP-CLUSTER-PACKET-FILTER': taking(1, 1, handlerOf('dropPackets')),
};
