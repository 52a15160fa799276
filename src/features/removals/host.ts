import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { settings } from './settings';

export type Host = Uses<'keyspace' | 'dispatcher' | 'registry', typeof settings>;

export interface Offers {
  readonly acl: AclOffer;
}
