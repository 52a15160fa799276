import { INT32_MAX } from '../../base/numbers/int64';
import { bytes, integer } from '../setting';

export const settings = {
  'hash-max-listpack-entries': integer({
    summary: 'A hash with more fields becomes a table.',
    default: 512,
    aliases: ['hash-max-ziplist-entries'],
  }),
  'hash-max-listpack-value': bytes({
    summary: 'A hash with a longer field or value becomes a table.',
    default: 64,
    aliases: ['hash-max-ziplist-value'],
  }),
  'set-max-intset-entries': integer({
    summary: 'A set of integers with more members stops being a sorted array.',
    default: 512,
  }),
  'set-max-listpack-entries': integer({ summary: 'A set with more members becomes a table.', default: 128 }),
  'set-max-listpack-value': bytes({ summary: 'A set with a longer member becomes a table.', default: 64 }),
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
  'list-max-listpack-size': integer({
    summary: 'When a list stops being one packed run: a count, or -1 to -5 for 4 to 64 KiB.',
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
  'stream-node-max-entries': integer({
    summary: 'Entries in one stream node, the unit of approximate trimming.',
    default: 100,
  }),
  'stream-node-max-bytes': bytes({ summary: 'Bytes in one stream node.', default: 4096 }),
  'hll-sparse-max-bytes': bytes({ summary: 'A longer HyperLogLog becomes dense.', default: 3000 }),
};
