import { custom, SettingError } from '../../../engine/settings/setting';

export type Measure = 'cpu' | 'net' | 'mem';

const MEASURES: readonly Measure[] = ['cpu', 'net', 'mem'];

export const settings = {
  'cluster-slot-stats-enabled': custom<readonly Measure[]>({
    summary: 'What CLUSTER SLOT-STATS measures besides keys: `no`, `yes`, or some of `cpu`, `net` and `mem`.',
    default: [],
    multiWord: true,
    parse(text) {
      const words = text.toLowerCase().trim().split(/\s+/);
      const choices = ['no', 'yes', ...MEASURES];
      if (!words.every((word) => choices.includes(word)))
        throw new SettingError(`argument(s) must be one of the following: ${choices.join(', ')}`);
      return MEASURES.filter((measure) => words.includes(measure) || words.includes('yes'));
    },
    format: (measures) => (measures.length === MEASURES.length ? 'yes' : measures.join(' ') || 'no'),
  }),
};
