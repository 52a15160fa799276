import type { Uses } from '../../engine/module';

export type Host = Uses<'hooks' | 'blocks' | 'allowance' | 'clients' | 'keyspace' | 'dispatcher'>;
