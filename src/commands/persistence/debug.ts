import type { Handler } from '../../engine/command';

export const DEBUG_ACTIONS: Readonly<Record<string, Handler>> = {};
