import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'set-max-intset-entries': integer({
    summary: 'A set of integers with more members stops being a sorted array.',
    default: 512,
  }),
  'set-max-listpack-entries': integer({
    summary: 'A set with more members keeps no order, and its encoding is `hashtable`.',
    default: 128,
  }),
  'set-max-listpack-value': bytes({
    summary: 'A set with a longer member keeps no order, and its encoding is `hashtable`.',
    default: 64,
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
