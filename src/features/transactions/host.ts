import type { Uses } from '../../engine/module';

export type Host = Uses<'registry' | 'hooks' | 'allowance' | 'keyspace' | 'dispatcher' | 'suspension'>;
