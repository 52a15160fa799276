import type { Config } from '../../engine/settings/config';
import { custom, integer, SettingError, type ValuesOf } from '../../engine/settings/setting';

export const MAX_CAPACITY: number = 2 ** 30;
export const MAX_EXPANSION = 32768;
/** A higher rate is taken for this. */
export const MAX_ERROR_RATE = 0.25;
export const MAX_BUCKET_SIZE = 255;
export const MAX_ITERATIONS = 65535;

export const settings = {
  'bf-error-rate': custom({
    summary: 'The rate of false positives of a Bloom filter that is made by adding to it.',
    default: 0.01,
    parse(text) {
      const rate = Number(text);
      if (!(rate > 0 && rate < 1)) throw new SettingError('argument must be a number above 0 and below 1');
      return Math.min(rate, MAX_ERROR_RATE);
    },
    format: String,
  }),
  'bf-initial-size': integer({
    summary: 'The capacity of a Bloom filter that is made by adding to it.',
    default: 100,
    min: 1,
    max: MAX_CAPACITY,
  }),
  'bf-expansion-factor': integer({
    summary: 'How many times larger each further layer of a new Bloom filter is. With 0 it does not grow.',
    default: 2,
    max: MAX_EXPANSION,
  }),
  'cf-bucket-size': integer({
    summary: 'How many items a bucket of a new cuckoo filter holds.',
    default: 2,
    min: 1,
    max: MAX_BUCKET_SIZE,
  }),
  'cf-initial-size': integer({
    summary: 'The capacity of a cuckoo filter that is made by adding to it: at least two buckets.',
    default: 1024,
    min: 2,
    max: MAX_CAPACITY,
  }),
  'cf-max-iterations': integer({
    summary: 'How many items a new cuckoo filter moves to make room for one, before it counts as full.',
    default: 20,
    min: 1,
    max: MAX_ITERATIONS,
  }),
  'cf-expansion-factor': integer({
    summary: 'How many times larger each further layer of a new cuckoo filter is. With 0 it does not grow.',
    default: 1,
    max: MAX_EXPANSION,
  }),
  'cf-max-expansions': integer({
    summary: 'A cuckoo filter with this many layers takes no more items.',
    default: 32,
    min: 1,
    max: 65536,
  }),
};

export type Defaults = Config<ValuesOf<typeof settings>>;

export function keepTwoBuckets(config: Defaults): void {
  const check = (): void => {
    if (config.get('cf-initial-size') < 2 * config.get('cf-bucket-size'))
      throw new SettingError('cf-initial-size must be at least twice cf-bucket-size');
  };
  config.follow('cf-initial-size', check);
  config.follow('cf-bucket-size', check);
}
