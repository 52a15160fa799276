import type { Uses } from '../../engine/module';
import type { NetworkOffer } from '../offers/network';
import type { TransactionsOffer } from '../offers/transactions';
import type { settings } from './settings';

export type Host = Uses<'random' | 'dispatcher', typeof settings>;

export interface Offers {
  readonly network: NetworkOffer;
  readonly transactions: TransactionsOffer;
}
