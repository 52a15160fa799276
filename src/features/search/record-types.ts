import type { ModuleType } from '../../store/rdb/module-records';

export const MODULE_NAME = 'search';

/** The version is the one that is written. */
export const INDEX_TYPE: ModuleType = { name: 'ft_index0', version: 24 };
