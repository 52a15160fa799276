import type { Uses } from '../../engine/module';

export type Host = Uses<'modules' | 'clients' | 'dispatcher'>;
