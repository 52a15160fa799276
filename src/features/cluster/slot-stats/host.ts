import type { Uses } from '../../../engine/module';
import type { RelayOffer } from '../../offers/pubsub';
import type { StreamOffer } from '../../offers/replication';
import type { TransactionsOffer } from '../../offers/transactions';
import type { ClusterMode } from '../cluster-mode';
import type { Routing } from '../routing/routing';
import type { settings } from './settings';

export type Host = Uses<
  'clock' | 'keyspace' | 'effects' | 'dispatcher' | 'blocking' | 'suspension' | 'stats' | 'turn',
  typeof settings
>;

export interface Offers {
  readonly cluster: ClusterMode;
  readonly routing: Routing | undefined;
  readonly pubsub: RelayOffer;
  readonly replication: StreamOffer;
  readonly transactions: TransactionsOffer;
}
