import type { ModuleType } from '../../store/rdb/module-records';

export const MODULE_NAME = 'vectorset';
export const MODULE_TYPE: ModuleType = { name: 'vectorset', version: 0 };
