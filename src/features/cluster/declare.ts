import { ReplyError } from '../../base/errors';
import type { Declaration } from '../../engine/command';
import type { ClusterMode } from './cluster-mode';

export const CLUSTER_DISABLED: ReplyError = new ReplyError('ERR This instance has cluster support disabled');

/** The command, refused unless `cluster-enabled` is on. */
export function clusterOnly(declaration: Declaration<ClusterMode>): Declaration<ClusterMode> {
  return {
    ...declaration,
    run(client, args, cluster) {
      if (!cluster.isEnabled) throw CLUSTER_DISABLED;
      declaration.run(client, args, cluster);
    },
  };
}

/** The state of a module that has one only in cluster mode, for a command that needs it. */
export function enabled<State>(state: State | undefined): State {
  if (state === undefined) throw CLUSTER_DISABLED;
  return state;
}
