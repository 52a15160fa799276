import type { Uses } from '../../engine/module';
import type { PersistenceOffer } from '../offers/persistence';
import type { ReplicationOffer } from '../offers/replication';
import type { ScriptingOffer } from '../offers/scripting';
import type { settings } from './settings';

export type Host = Uses<
  'clock' | 'log' | 'dispatcher' | 'blocking' | 'suspension' | 'pause',
  typeof settings
>;

export interface Offers {
  readonly persistence: PersistenceOffer;
  readonly replication: ReplicationOffer;
  readonly scripting: ScriptingOffer;
}
