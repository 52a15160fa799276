import type { Entry } from '../../store/entries/entry';
import { dumpValue } from '../../store/rdb/payload';
import { audiencesFor } from '../../store/rdb/versions';
import type { Config } from '../settings/config';

/** The payload that DUMP gives and MIGRATE sends. */
export function dumpAsConfigured(entry: Entry, config: Config, keepsTies = false): Buffer {
  return dumpValue(entry, config.get('rdbcompression'), audiencesFor(config.get('rdb-dialect')), !keepsTies);
}
