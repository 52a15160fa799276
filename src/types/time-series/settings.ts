import { parseDoubleText } from '../../base/numbers/double';
import { custom, integer, oneOf, SettingError, type ValuesOf } from '../../engine/settings/setting';
import { formatPolicy, parsePolicy } from './compaction-policy';
import {
  BAD_CHUNK_SIZE,
  CHUNK_SIZE_UNIT,
  DUPLICATE_POLICIES,
  ENCODINGS,
  MAX_CHUNK_SIZE,
  MIN_CHUNK_SIZE,
} from './vocabulary';

const SHOWN_DECIMALS = 6;

const chunkSize = integer({
  summary: 'The bytes in each chunk of a new time series. A multiple of 8.',
  default: 4096,
  min: MIN_CHUNK_SIZE,
  max: MAX_CHUNK_SIZE,
});

export const settings = {
  'ts-chunk-size-bytes': custom<number>({
    ...chunkSize,
    parse(text, current) {
      const size = chunkSize.parse(text, current);
      if (size % CHUNK_SIZE_UNIT !== 0) throw new SettingError(BAD_CHUNK_SIZE);
      return size;
    },
  }),
  'ts-compaction-policy': custom<string>({
    summary:
      'Compactions for each time series that TS.ADD, TS.INCRBY or TS.DECRBY creates, as in `max:1M:1d;avg:1h:0`: aggregator, bucket, retention and perhaps alignment.',
    default: '',
    parse: (text) => formatPolicy(parsePolicy(text)),
    format: (text) => text,
  }),
  'ts-duplicate-policy': oneOf(DUPLICATE_POLICIES, {
    summary: 'What a new time series does with a second sample for one timestamp.',
    default: 'block',
  }),
  'ts-encoding': oneOf(ENCODINGS, {
    summary: 'The encoding of the series that `ts-compaction-policy` creates.',
    default: 'compressed',
  }),
  'ts-ignore-max-time-diff': integer({
    summary: 'The first argument of IGNORE, for a new time series.',
    default: 0,
  }),
  'ts-ignore-max-val-diff': custom<number>({
    summary: 'The second argument of IGNORE, for a new time series.',
    default: 0,
    parse(text) {
      const value = parseDoubleText(text);
      if (value >= 0 && value < Infinity) return value;
      throw new SettingError('Invalid value for `ts-ignore-max-val-diff`');
    },
    // As Redis shows it, unless that would lose digits.
    format: (value) =>
      Number(value.toFixed(SHOWN_DECIMALS)) === value ? value.toFixed(SHOWN_DECIMALS) : String(value),
  }),
  'ts-num-threads': integer({
    summary: 'No effect: Mayfly runs no queries across shards.',
    default: 3,
    min: 1,
    max: 16,
    access: 'fixed',
  }),
  'ts-retention-policy': integer({
    summary: 'How many milliseconds of samples a new time series keeps. 0 keeps all.',
    default: 0,
  }),
};

export type Defaults = ValuesOf<typeof settings>;
