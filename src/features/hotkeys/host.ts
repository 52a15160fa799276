import type { Uses } from '../../engine/module';
import type { ClusterOffer } from '../offers/cluster';

export type Host = Uses<'clock' | 'random' | 'keyspace' | 'dispatcher' | 'suspension' | 'turn'>;

export interface Offers {
  readonly cluster: ClusterOffer;
}
