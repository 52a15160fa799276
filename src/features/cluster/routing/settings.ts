import { yesNo } from '../../../engine/settings/setting';

export const settings = {
  'cluster-allow-reads-when-down': yesNo({
    summary: 'A node serves reads of its own slots while the cluster is down.',
    default: false,
  }),
  'cluster-allow-pubsubshard-when-down': yesNo({
    summary: 'A node serves the shard channels of its own slots while the cluster is down.',
    default: true,
  }),
};
