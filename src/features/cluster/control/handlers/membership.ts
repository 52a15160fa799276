import { isIP, SocketAddress } from 'node:net';
import { ReplyError } from '../../../../base/errors';
import type { Handler } from '../../../../engine/command';
import { subcommandSyntaxError } from '../../../../engine/commands/registry';
import { MAX_PORT } from '../../../../engine/settings/setting';
import { readSwitch } from '../../../../engine/shared/administration';
import { reasonOf, replyErrorOf } from '../../../../engine/shared/failures';
import type { Args } from '../../../../resp/args';
import { BUS_PORT_OFFSET, NodeFlag } from '../../topology/node';
import { Save } from '../../topology/topology';
import { readNode } from '../arguments';
import type { Control } from '../control';

const SINGLE_NODE = new ReplyError(
  'ERR This node is a cluster of its own: start it with cluster-single-node no to have it meet others',
);
const NO_FILE = new ReplyError(
  "ERR This node has no nodes.conf: that needs a 'dir', and cluster-single-node no",
);
const FORGETTING_MYSELF = new ReplyError("ERR I tried hard but I can't forget myself...");
const FORGETTING_PRIMARY = new ReplyError("ERR Can't forget my master!");
const FOLLOWING_MYSELF = new ReplyError("ERR Can't replicate myself");
const FOLLOWING_REPLICA = new ReplyError('ERR I can only replicate a master, not a replica.');
const NOT_EMPTY = new ReplyError('ERR To set a master the node must be empty and without assigned slots.');
const NOT_REPLICA = new ReplyError('ERR You should send CLUSTER FAILOVER to a replica');
const PRIMARY_DOWN = new ReplyError('ERR Master is down or failed, please use CLUSTER FAILOVER FORCE');
const HAS_KEYS = new ReplyError("ERR CLUSTER RESET can't be called with master nodes containing keys");
const KNOWS_OTHERS = new ReplyError(
  'ERR The user can assign a config epoch only when the node does not know any other node.',
);
const HAS_EPOCH = new ReplyError('ERR Node config epoch is already non-zero');

function readPort(args: Args, index: number, kind: string): number {
  return args.integer(index, new ReplyError(`ERR Invalid ${kind} port specified: ${args.text(index)}`));
}

export const meet: Handler<Control> = ({ reply }, args, control) => {
  if (args.count > 5) throw subcommandSyntaxError(args);
  const [ip, port] = [args.text(2), readPort(args, 3, 'base')];
  const busPort = args.count === 5 ? readPort(args, 4, 'bus') : port + BUS_PORT_OFFSET;
  const version = isIP(ip);
  if (version === 0 || ip.includes('%') || [port, busPort].some((it) => it < 1 || it > MAX_PORT))
    throw new ReplyError(`ERR Invalid node address specified: ${ip}:${args.text(3)}`);
  if (control.member.isSingleNode) throw SINGLE_NODE;
  const shortest = version === 6 ? new SocketAddress({ address: ip, family: 'ipv6' }).address : ip;
  control.bus.membership.meet(shortest, port, busPort);
  reply.ok();
};

export const forget: Handler<Control> = ({ reply }, args, control) => {
  const { topology, bus, config } = control;
  const id = args.text(2);
  // Gossip may have got here first.
  if (!topology.nodes.has(id) && bus.blacklist.has(id)) return reply.ok();
  const node = readNode(topology, args, 2);
  if (node === topology.myself) throw FORGETTING_MYSELF;
  if (node === topology.myPrimary) throw FORGETTING_PRIMARY;
  bus.membership.forget(node, config.get('cluster-blacklist-ttl'));
  topology.touch(Save.Now);
  control.apply();
  reply.ok();
};

export const replicate: Handler<Control> = ({ db, reply }, args, control) => {
  const { topology, bus } = control;
  const { myself } = topology;
  const primary = readNode(topology, args, 2);
  if (primary === myself) throw FOLLOWING_MYSELF;
  if (!primary.isPrimary) throw FOLLOWING_REPLICA;
  if (myself.isPrimary && (myself.slotCount > 0 || db.table.size > 0)) throw NOT_EMPTY;
  bus.ownership.follow(primary, 'CLUSTER REPLICATE');
  control.apply();
  reply.ok();
};

export const failover: Handler<Control> = ({ reply }, args, control) => {
  const { topology, bus } = control;
  const { primary } = topology.myself;
  if (args.count > 3) throw subcommandSyntaxError(args);
  const manner =
    args.count === 2 ? 'agreed' : readSwitch(args, 2, 'FORCE', 'TAKEOVER') ? 'force' : 'takeover';
  if (!primary) throw NOT_REPLICA;
  if (manner === 'agreed' && (primary.has(NodeFlag.Failed) || !bus.links.isUp(primary))) throw PRIMARY_DOWN;
  bus.manualFailover.begin(manner);
  control.apply();
  reply.ok();
};

export const reset: Handler<Control> = ({ db, reply }, args, control) => {
  const { topology, bus, engine } = control;
  const wasReplica = topology.myself.isReplica;
  if (args.count > 3) throw subcommandSyntaxError(args);
  const isHard = args.count === 3 && readSwitch(args, 2, 'HARD', 'SOFT');
  if (!wasReplica && db.table.size > 0) throw HAS_KEYS;
  topology.hooks.resetting.emit();
  bus.reset(isHard);
  control.apply();
  if (wasReplica) {
    // The log and the snapshot too, or a restart would bring the keys back and claim their slots.
    engine.keyspace.flushAll();
    engine.effects.rewrite(db, 'FLUSHALL');
    control.offers.persistence.forgetFlushed();
  }
  reply.ok();
};

export const saveconfig: Handler<Control> = ({ reply }, _args, { bus }) => {
  if (!bus.context.store) throw NO_FILE;
  try {
    bus.keeper.save();
  } catch (error) {
    throw replyErrorOf(`ERR error saving the cluster node config: ${reasonOf(error)}`);
  }
  reply.ok();
};

export const bumpepoch: Handler<Control> = ({ reply }, _args, control) => {
  const isBumped = control.topology.bumpEpoch();
  control.apply();
  reply.simple(`${isBumped ? 'BUMPED' : 'STILL'} ${control.topology.myself.configEpoch}`);
};

export const setConfigEpoch: Handler<Control> = ({ reply }, args, control) => {
  const { topology } = control;
  const epoch = BigInt(args.int64(2));
  if (epoch < 0n) throw new ReplyError(`ERR Invalid config epoch specified: ${epoch}`);
  if (topology.nodes.size > 1) throw KNOWS_OTHERS;
  if (topology.myself.configEpoch > 0n) throw HAS_EPOCH;
  topology.myself.configEpoch = epoch;
  topology.seeEpoch(epoch);
  topology.touch(Save.Now);
  control.apply();
  reply.ok();
};
