import type { ClusterOffer } from '../offers/cluster';
import type { PersistenceOffer } from '../offers/persistence';

export interface Offers {
  readonly cluster: ClusterOffer;
  readonly persistence: PersistenceOffer;
}
