import type { Uses } from '../../engine/module';

export type Host = Uses<'outbox' | 'clients' | 'clock' | 'keyspace' | 'blocking'>;
