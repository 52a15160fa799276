import type { Uses } from '../../engine/module';
import type { AclOffer } from '../../features/offers/acl';
import type { MonitoringOffer } from '../../features/offers/monitoring';
import type { settings } from './settings';

export type Host = Uses<
  | 'clock'
  | 'log'
  | 'hooks'
  | 'blocks'
  | 'allowance'
  | 'clients'
  | 'keyspace'
  | 'outbox'
  | 'pipeline'
  | 'blocking'
  | 'suspension'
  | 'stats'
  | 'openClient'
  | 'closeClient'
  | 'turn'
  | 'endTurn',
  typeof settings
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly monitoring: MonitoringOffer;
}
