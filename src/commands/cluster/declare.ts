import { ReplyError } from '../../base/errors';
import { ClusterMode } from '../../engine/cluster/cluster-mode';
import type { Declaration } from '../../engine/command';

const DISABLED = new ReplyError('ERR This instance has cluster support disabled');

/** The command, refused unless `cluster-enabled` is on. */
export function clusterOnly(declaration: Declaration): Declaration {
  return {
    ...declaration,
    run(client, args) {
      if (!client.engine.service(ClusterMode).isEnabled) throw DISABLED;
      declaration.run(client, args);
    },
  };
}
