import type { Uses } from '../../../engine/module';
import type { NetworkOffer } from '../../offers/network';
import type { PersistenceOffer } from '../../offers/persistence';
import type { RelayOffer } from '../../offers/pubsub';
import type { RoleOffer } from '../../offers/replication';
import type { ClusterMode } from '../cluster-mode';
import type { Routing } from '../routing/routing';

export type Host = Uses<
  'clock' | 'random' | 'log' | 'keyspace' | 'effects' | 'dispatcher' | 'suspension' | 'pause' | 'turn'
>;

export interface Offers {
  readonly cluster: ClusterMode;
  readonly routing: Routing | undefined;
  readonly network: NetworkOffer;
  readonly persistence: PersistenceOffer;
  readonly pubsub: RelayOffer;
  readonly replication: RoleOffer;
}
