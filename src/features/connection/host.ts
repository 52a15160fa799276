import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClusterOffer } from '../offers/cluster';
import type { ReplicationOffer } from '../offers/replication';

export type Host = Uses<
  'modules' | 'clients' | 'keyspace' | 'dispatcher' | 'blocking' | 'pause' | 'stats' | 'resetClient'
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly cluster: ClusterOffer;
  readonly replication: ReplicationOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
