import type { Uses } from '../../engine/module';
import type { ClusterOffer } from '../offers/cluster';
import type { settings } from './settings';

export type Host = Uses<'keyspace', typeof settings>;

export interface Offers {
  readonly cluster: ClusterOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
