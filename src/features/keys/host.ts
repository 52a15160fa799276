import type { Uses } from '../../engine/module';
import type { ClusterOffer } from '../offers/cluster';

export type Host = Uses<never>;

export interface Offers {
  readonly cluster: ClusterOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
