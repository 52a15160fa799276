import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'zset-max-listpack-entries': integer({
    summary: 'OBJECT ENCODING calls a sorted set with more members a skiplist. It is stored the same way.',
    default: 128,
    aliases: ['zset-max-ziplist-entries'],
  }),
  'zset-max-listpack-value': bytes({
    summary: 'OBJECT ENCODING calls a sorted set with a longer member a skiplist. It is stored the same way.',
    default: 64,
    aliases: ['zset-max-ziplist-value'],
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
