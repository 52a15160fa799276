import { INT32_MAX } from '../../base/numbers/int64';
import {
  bytes,
  custom,
  integer,
  oneOf,
  parseBytes,
  SettingError,
  yesNo,
} from '../../engine/settings/setting';

const POLICIES = [
  'volatile-lru',
  'volatile-lfu',
  'volatile-random',
  'volatile-ttl',
  'volatile-lrm',
  'allkeys-lru',
  'allkeys-lfu',
  'allkeys-random',
  'allkeys-lrm',
  'noeviction',
] as const;

export type EvictionPolicy = (typeof POLICIES)[number];

/** As in Redis, a percentage is kept as a negative number. */
function parseBytesOrPercent(value: string): number {
  if (!/^\d+%$/.test(value)) return parseBytes(value);
  const percent = Number.parseInt(value, 10);
  if (percent > 100) throw new SettingError('percentage argument must be less or equal to 100');
  return 0 - percent;
}

export const settings = {
  maxmemory: bytes({ summary: 'The most memory that the data may use; 0 for no limit.', default: 0 }),
  'maxmemory-policy': oneOf(POLICIES, {
    summary: 'Which keys to evict at the limit.',
    default: 'noeviction',
  }),
  'maxmemory-samples': integer({
    summary: 'Keys to look at for each eviction under an LRU, LRM or LFU policy.',
    default: 5,
    min: 1,
    max: 64,
  }),
  'maxmemory-eviction-tenacity': integer({
    summary: 'How long eviction may hold up a command: 10 is half a millisecond, and 100 has no limit.',
    default: 10,
    max: 100,
  }),
  'lfu-log-factor': integer({
    summary: "The higher, the more uses it takes to raise a key's frequency counter.",
    default: 10,
    max: INT32_MAX,
  }),
  'lfu-decay-time': integer({
    summary: "Idle minutes that lower a key's frequency counter by one; 0 for never.",
    default: 1,
    max: INT32_MAX,
  }),
  activedefrag: yesNo({ summary: 'Whether to compact sparse pages in the background.', default: true }),
  'maxmemory-clients': custom({
    summary:
      "The most that all clients' buffers may hold, in bytes or as a percentage of `maxmemory`; 0 for no limit.",
    default: 0,
    parse: parseBytesOrPercent,
    format: (limit) => (limit < 0 ? `${-limit}%` : String(limit)),
  }),
};
