import type { Uses } from '../../engine/module';
import type { ClientListOffer } from '../offers/client-list';
import type { PubSubOffer } from '../offers/pubsub';
import type { settings } from './settings';

export type Host = Uses<
  'registry' | 'random' | 'log' | 'hooks' | 'clients' | 'keyspace' | 'dispatcher',
  typeof settings
>;

export interface Offers {
  readonly pubsub: PubSubOffer;
  readonly clientList: ClientListOffer;
}
