import { INT32_MAX } from '../../base/numbers/int64';
import { integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'list-max-listpack-size': integer({
    summary: 'When OBJECT ENCODING calls a list a quicklist: a count, or -1 to -5 for 4 to 64 KiB.',
    default: -2,
    min: -(2 ** 31),
    max: INT32_MAX,
    aliases: ['list-max-ziplist-size'],
  }),
  'list-compress-depth': integer({
    summary: 'No effect: lists are not compressed.',
    default: 0,
    max: INT32_MAX,
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
