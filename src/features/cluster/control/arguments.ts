import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { SLOT_COUNT } from '../slots';
import type { ClusterNode } from '../topology/node';
import type { Topology } from '../topology/topology';

const BAD_SLOT = new ReplyError('ERR Invalid or out of range slot');

export function readSlot(args: Args, index: number): number {
  return args.integerBetween(index, 0, SLOT_COUNT - 1, BAD_SLOT);
}

export function readNode(
  { nodes }: Topology,
  args: Args,
  index: number,
  refusal = 'Unknown node',
): ClusterNode {
  const node = nodes.get(args.text(index));
  if (!node) throw new ReplyError(`ERR ${refusal} ${args.text(index)}`);
  return node;
}
