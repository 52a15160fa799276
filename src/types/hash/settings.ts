import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'hash-max-listpack-entries': integer({
    summary: 'A hash with more fields keeps no order, and its encoding is `hashtable`.',
    default: 512,
    aliases: ['hash-max-ziplist-entries'],
  }),
  'hash-max-listpack-value': bytes({
    summary: 'A hash with a longer field or value keeps no order, and its encoding is `hashtable`.',
    default: 64,
    aliases: ['hash-max-ziplist-value'],
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
