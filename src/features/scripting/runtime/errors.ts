// Error replies as scripts hold them: tables with an `err` field.

import { Abort, LuaError } from '../../../lua/errors';
import { LuaTable } from '../../../lua/table';

/** Marks the error of a call, which INFO has counted already. */
export const ALREADY_COUNTED = 'ignore_error_stats_update';

export const NO_MEMORY: Abort = new Abort('ERR not enough memory');

export function errorTable(message: string): LuaTable {
  return LuaTable.with('err', message);
}

export function failedCall(message: string): LuaTable {
  const table = errorTable(message);
  table.set(ALREADY_COUNTED, true);
  return table;
}

/** For a function of the `redis` table to throw. */
export function apiError(reason: string): LuaError {
  return new LuaError(errorTable(`ERR ${reason}`));
}

/** Redis drops the line breaks around an error's text. */
export function trimLineBreaks(text: string): string {
  return text.replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, '');
}
