import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { settings } from './settings';

export type Host = Uses<
  'clock' | 'hooks' | 'allowance' | 'clients' | 'keyspace' | 'dispatcher' | 'turn',
  typeof settings
>;

export interface Offers {
  readonly acl: AclOffer;
}
