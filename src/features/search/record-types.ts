import type { ModuleType } from '../../store/rdb/module-records';

export const MODULE_NAME = 'search';

/** The versions are the ones that are written. */
export const INDEX_TYPE: ModuleType = { name: 'ft_index0', version: 24 };
export const DICTIONARY_TYPE: ModuleType = { name: 'scdtype00', version: 1 };
export const SUGGESTIONS_TYPE: ModuleType = { name: 'trietype0', version: 1 };
