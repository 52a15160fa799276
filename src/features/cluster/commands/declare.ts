import { ReplyError } from '../../../base/errors';
import type { Declaration } from '../../../engine/command';
import { ClusterMode } from '../cluster-mode';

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
