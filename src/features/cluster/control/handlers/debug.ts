import { Slice } from '../../../../base/bytes/slice';
import { ReplyError } from '../../../../base/errors';
import { crc16 } from '../../../../base/hash-slot';
import type { Handler } from '../../../../engine/command';
import { subcommandSyntaxError } from '../../../../engine/commands/registry';
import { readNode } from '../arguments';
import type { Control } from '../control';

/** DEBUG CLUSTERLINK KILL <TO | FROM | ALL> node-id */
export const killLink: Handler<Control> = ({ reply }, args, { topology, bus: { links } }) => {
  if (!args.is(2, 'KILL')) throw subcommandSyntaxError(args);
  const node = readNode(topology, args, 4);
  if (args.is(3, 'TO')) links.close(links.outbound.get(node));
  else if (args.is(3, 'FROM')) links.close(links.inbound.get(node));
  else if (args.is(3, 'ALL')) links.closeBoth(node);
  else throw new ReplyError(`ERR Unknown direction ${args.text(3)}`);
  reply.ok();
};

/** DEBUG DROP-CLUSTER-PACKET-FILTER type, where -1 is none. */
export const dropPackets: Handler<Control> = ({ reply }, args, { bus }) => {
  bus.droppedType = args.integer(2);
  reply.ok();
};

/** DEBUG INTERNAL_SECRET: enough to tell whether two nodes agree on it. */
export const checksumSecret: Handler<Control> = ({ reply }, _args, { topology }) => {
  const { block, length } = Slice.of(topology.secret);
  reply.integer(crc16(block, 0, length));
};
