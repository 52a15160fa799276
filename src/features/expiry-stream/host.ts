import type { Uses } from '../../engine/module';
import type { ClusterOffer } from '../offers/cluster';
import type { settings } from './settings';

export type Host = Uses<'clock' | 'random' | 'log' | 'keyspace' | 'effects', typeof settings>;

export interface Offers {
  readonly cluster: ClusterOffer;
}
