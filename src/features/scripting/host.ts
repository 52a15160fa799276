import type { Uses } from '../../engine/module';
import type { AclOffer } from '../offers/acl';
import type { ClusterOffer } from '../offers/cluster';
import type { MemoryOffer } from '../offers/memory';
import type { settings } from './settings';

export type Host = Uses<
  | 'registry'
  | 'clock'
  | 'random'
  | 'log'
  | 'hooks'
  | 'keyspace'
  | 'effects'
  | 'dispatcher'
  | 'suspension'
  | 'stats'
  | 'openClient'
  | 'resumePostponed'
  | 'resume',
  typeof settings
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly cluster: ClusterOffer;
  readonly memory: MemoryOffer;
}
