import type { Uses } from '../../engine/module';
import type { MonitoringOffer } from '../offers/monitoring';
import type { PersistenceOffer } from '../offers/persistence';
import type { PubSubOffer } from '../offers/pubsub';
import type { settings } from './settings';

export type Host = Uses<
  | 'modules'
  | 'clock'
  | 'random'
  | 'log'
  | 'clients'
  | 'keyspace'
  | 'effects'
  | 'dispatcher'
  | 'stats'
  | 'turn',
  typeof settings
>;

export interface Offers {
  readonly persistence: PersistenceOffer;
  readonly monitoring: MonitoringOffer;
  readonly pubsub: PubSubOffer;
}
