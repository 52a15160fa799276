import { resolve } from 'node:path';
import { INT32_MAX } from '../../base/numbers/int64';
import { bytes, custom, integer, oneOf, type Setting, type ValuesOf, yesNo } from './setting';

const MIB = 1024 * 1024;

function unlinking(what: string): Setting<boolean> {
  return yesNo({ summary: `The log and replicas get UNLINK, not DEL, for ${what}.`, default: false });
}

/** The settings that every module may read. */
export const CORE_SETTINGS = {
  databases: integer({
    summary: 'How many databases SELECT can choose from.',
    default: 16,
    min: 1,
    max: INT32_MAX,
    access: 'fixed',
  }),
  'proto-max-bulk-len': bytes({
    summary: 'The longest argument, and the longest string that a command may build.',
    default: 512 * MIB,
    min: MIB,
  }),
  dir: custom<string>({
    summary: 'The folder for data files; empty to keep all in memory. The command uses the working folder.',
    default: '',
    access: 'protected',
    parse: (value) => value && resolve(value),
    format: (value) => value,
  }),
  rdbcompression: yesNo({ summary: 'Whether snapshots compress long strings.', default: true }),
  'rdb-dialect': oneOf(['redis', 'valkey'], {
    summary: 'Whose format snapshots, DUMP and MIGRATE use where the two differ, as for field deadlines.',
    default: 'redis',
  }),
  'lazyfree-lazy-expire': unlinking('a key that expires'),
  'lazyfree-lazy-eviction': unlinking('a key that is evicted'),
  'lazyfree-lazy-server-del': unlinking('a key that SPOP or RESTORE deletes'),
};

export type CoreValues = ValuesOf<typeof CORE_SETTINGS>;
