import type { Uses } from '../../engine/module';
import type { NetworkOffer } from '../offers/network';

export type Host = Uses<'outbox' | 'clients' | 'clock' | 'keyspace' | 'blocking' | 'stats' | 'suspension'>;

export interface Offers {
  readonly network: NetworkOffer;
}
