import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';

export type Host = Uses<'registry' | 'dispatcher'>;

export interface Offers {
  readonly acl: AclOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
