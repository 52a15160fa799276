import type { Uses } from '../../../engine/module';
import type { TransactionsOffer } from '../../offers/transactions';
import type { ClusterMode } from '../cluster-mode';
import type { settings } from './settings';

export type Host = Uses<
  | 'registry'
  | 'clock'
  | 'log'
  | 'hooks'
  | 'keyspace'
  | 'effects'
  | 'dispatcher'
  | 'blocking'
  | 'pause'
  | 'turn',
  typeof settings
>;

export interface Offers {
  readonly cluster: ClusterMode;
  readonly transactions: TransactionsOffer;
}
