import type { Uses } from '../../engine/module';
import type { settings } from './settings';

export type Host = Uses<
  'registry' | 'clock' | 'hooks' | 'keyspace' | 'dispatcher' | 'stats',
  typeof settings
>;
