import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import type { ClusterNode } from '../topology/node';
import type { Topology } from '../topology/topology';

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
