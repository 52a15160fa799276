import type { ModuleType } from '../../store/rdb/module-records';

export const MODULE_NAME = 'ReJSON';
export const MODULE_TYPE: ModuleType = { name: 'ReJSON-RL', version: 3 };
