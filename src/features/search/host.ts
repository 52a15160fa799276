import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClusterOffer } from '../offers/cluster';
import type { settings } from './settings';

export type Host = Uses<
  'keyspace' | 'clock' | 'random' | 'effects' | 'dispatcher' | 'hooks' | 'turn' | 'resumePostponed' | 'log',
  typeof settings
>;

export type SearchConfig = Host['config'];

export interface Offers {
  readonly acl: AclOffer;
  readonly cluster: ClusterOffer;
}
