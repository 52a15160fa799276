import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { NetworkOffer } from '../offers/network';
import type { settings } from './settings';

export type Host = Uses<'log' | 'blocking' | 'turn' | 'resetStats', typeof settings>;

export interface Offers {
  readonly acl: AclOffer;
  readonly network: NetworkOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
