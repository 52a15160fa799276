import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'zset-max-listpack-entries': integer({
    summary: 'A sorted set with more members becomes a tree.',
    default: 128,
    aliases: ['zset-max-ziplist-entries'],
  }),
  'zset-max-listpack-value': bytes({
    summary: 'A sorted set with a longer member becomes a tree.',
    default: 64,
    aliases: ['zset-max-ziplist-value'],
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
