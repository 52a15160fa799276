import type { Uses } from '../../engine/module';
import type { ClusterOffer } from '../offers/cluster';
import type { NetworkOffer } from '../offers/network';
import type { PersistenceOffer } from '../offers/persistence';
import type { settings } from './settings';

export type Host = Uses<
  | 'registry'
  | 'modules'
  | 'clock'
  | 'random'
  | 'log'
  | 'hooks'
  | 'keyspace'
  | 'outbox'
  | 'effects'
  | 'dispatcher'
  | 'pipeline'
  | 'blocking'
  | 'pause'
  | 'stats'
  | 'openClient'
  | 'closeClient'
  | 'turn',
  typeof settings
>;

export interface Offers {
  readonly persistence: PersistenceOffer;
  readonly network: NetworkOffer;
  readonly cluster: ClusterOffer;
}
