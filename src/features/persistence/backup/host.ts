import type { Uses } from '../../../engine/module';
import type { PersistenceOffer } from '../../offers/persistence';
import type { settings } from './settings';

export type Host = Uses<'clock' | 'log' | 'effects', typeof settings>;

export interface Offers {
  readonly persistence: PersistenceOffer;
}
