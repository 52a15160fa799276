import { AutomatonCache } from '../../base/patterns/cache';
import { ARRAY } from './type';

export * as handlers from './handlers';

export const types = [ARRAY];

export const create = (): AutomatonCache => new AutomatonCache();
