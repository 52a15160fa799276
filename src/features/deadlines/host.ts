import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';

export type Host = Uses<'clock' | 'random' | 'registry'>;

export interface Offers {
  readonly acl: AclOffer;
}
