import type { Uses } from '../../engine/module';
import type { settings } from './settings';

export type Host = Uses<
  'clock' | 'hooks' | 'allowance' | 'clients' | 'keyspace' | 'dispatcher' | 'turn',
  typeof settings
>;
