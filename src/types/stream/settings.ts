import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const settings = {
  'stream-node-max-entries': integer({
    summary: 'Entries in one stream node, the unit of approximate trimming.',
    default: 100,
  }),
  'stream-node-max-bytes': bytes({ summary: 'Bytes in one stream node.', default: 4096 }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
