import type { Uses } from '../../engine/module';
import { VECTOR_SET } from './type';
import { Workshop } from './workshop';

export * as handlers from './handlers';

export const types = [VECTOR_SET];

export const create = ({ keyspace }: Uses<'keyspace'>): Workshop => new Workshop(keyspace.storage.memory);
