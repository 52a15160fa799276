import type { Uses } from '../../../engine/module';
import type { AclOffer } from '../../offers/acl';
import type { NetworkOffer } from '../../offers/network';
import type { StreamOffer } from '../../offers/replication';
import type { Routing } from '../routing/routing';
import type { settings } from './settings';

export type Host = Uses<
  | 'registry'
  | 'modules'
  | 'clock'
  | 'random'
  | 'log'
  | 'hooks'
  | 'blocks'
  | 'keyspace'
  | 'effects'
  | 'dispatcher'
  | 'pipeline'
  | 'pause'
  | 'stats'
  | 'openClient'
  | 'closeClient'
  | 'resumePostponed'
  | 'turn',
  typeof settings
>;

export interface Offers {
  readonly acl: AclOffer;
  readonly network: NetworkOffer;
  readonly replication: StreamOffer;
  readonly routing: Routing | undefined;
}

/** What both ends of a migration work with. */
export interface Context extends Offers {
  readonly engine: Host;
  readonly routing: Routing;
}
