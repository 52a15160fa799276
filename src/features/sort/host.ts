import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClusterOffer } from '../offers/cluster';

export type Host = Uses<'registry'>;

export interface Offers {
  readonly acl: AclOffer;
  readonly cluster: ClusterOffer;
}

export interface Context extends Offers {
  readonly engine: Host;
}
