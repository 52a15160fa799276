import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClientListOffer } from '../offers/client-list';
import type { ClusterOffer } from '../offers/cluster';
import type { ReplicationOffer } from '../offers/replication';
import type { settings } from './settings';

export type Host = Uses<
  'modules' | 'clients' | 'keyspace' | 'dispatcher' | 'blocking' | 'pause' | 'stats' | 'resetClient',
  typeof settings
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly clientList: ClientListOffer;
  readonly cluster: ClusterOffer;
  readonly replication: ReplicationOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
