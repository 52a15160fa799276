import type { Uses } from '../../engine/module';

export type Host = Uses<
  'registry' | 'modules' | 'clients' | 'keyspace' | 'blocking' | 'startedAt' | 'runId' | 'stats'
>;
