import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClusterOffer } from '../offers/cluster';
import type { NetworkOffer } from '../offers/network';
import type { TransactionsOffer } from '../offers/transactions';

export type Host = Uses<
  | 'keyspace'
  | 'pause'
  | 'effects'
  | 'dispatcher'
  | 'blocking'
  | 'suspension'
  | 'resume'
  | 'resumePostponed'
  | 'turn'
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly network: NetworkOffer;
  readonly cluster: ClusterOffer;
  readonly transactions: TransactionsOffer;
}
