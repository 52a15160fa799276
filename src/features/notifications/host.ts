import type { Uses } from '../../engine/module';
import type { PubSubOffer } from '../offers/pubsub';
import type { settings } from './settings';

export type Host = Uses<'keyspace', typeof settings>;

export interface Offers {
  readonly pubsub: PubSubOffer;
}
