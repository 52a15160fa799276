import type { Uses } from '../../engine/module';
import type { settings } from './settings';

export type Host = Uses<
  'registry' | 'modules' | 'clock' | 'clients' | 'keyspace' | 'blocking' | 'startedAt' | 'runId' | 'stats',
  typeof settings
>;
