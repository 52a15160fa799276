import { bytes, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'hll-sparse-max-bytes': bytes({ summary: 'A longer HyperLogLog becomes dense.', default: 3000 }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
