import type { Uses } from '../../engine/module';
import type { settings } from './settings';

export type Host = Uses<'random' | 'keyspace', typeof settings>;
