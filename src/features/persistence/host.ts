import type { Uses } from '../../engine/module';
import type { TransactionsOffer } from '../offers/transactions';
import type { settings } from './settings';

export type Host = Uses<
  | 'registry'
  | 'modules'
  | 'clock'
  | 'log'
  | 'hooks'
  | 'clients'
  | 'keyspace'
  | 'outbox'
  | 'effects'
  | 'dispatcher'
  | 'suspension'
  | 'pause'
  | 'stats'
  | 'startedAt'
  | 'runId'
  | 'openClient'
  | 'resumePostponed'
  | 'turn',
  typeof settings
>;

export interface Offers {
  readonly transactions: TransactionsOffer;
}
