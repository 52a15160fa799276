import { bytes, integer, type ValuesOf } from '../../engine/settings/setting';
import type { Storage } from '../../store/entries/storage';

export const DEFAULT_IDMP_SECONDS = 100;
export const MAX_IDMP_SECONDS = 86_400;
export const DEFAULT_IDMP_SIZE = 100;
export const MAX_IDMP_SIZE = 10_000;

export const settings = {
  'stream-node-max-entries': integer({
    summary: 'Entries in one stream node, the unit of approximate trimming.',
    default: 100,
  }),
  'stream-node-max-bytes': bytes({ summary: 'Bytes in one stream node.', default: 4096 }),
  'stream-idmp-duration': integer({
    summary: 'Seconds for which a new stream remembers an idempotent ID.',
    default: DEFAULT_IDMP_SECONDS,
    min: 1,
    max: MAX_IDMP_SECONDS,
  }),
  'stream-idmp-maxsize': integer({
    summary: 'Idempotent IDs that a new stream remembers for each producer.',
    default: DEFAULT_IDMP_SIZE,
    min: 1,
    max: MAX_IDMP_SIZE,
  }),
};

export function limitsOf({ limits }: Storage): ValuesOf<typeof settings> {
  return limits as ValuesOf<typeof settings>;
}
