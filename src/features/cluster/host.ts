import type { Uses } from '../../engine/module';
import type { NetworkOffer } from '../offers/network';
import type { settings } from './settings';

export type Host = Uses<'random', typeof settings>;

export interface Offers {
  readonly network: NetworkOffer;
}
