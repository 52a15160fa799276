import type { Uses } from '../../engine/module';
import type { NetworkOffer } from '../offers/network';

export type Host = Uses<
  'blocks' | 'effects' | 'dispatcher' | 'blocking' | 'suspension' | 'resume' | 'resumePostponed' | 'turn'
>;

export interface Offers {
  readonly network: NetworkOffer;
}
