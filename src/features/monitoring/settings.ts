import { custom, integer, SettingError, yesNo } from '../../engine/settings/setting';

function parsePercentile(word: string): number {
  const percentile = Number(word);
  if (Number.isNaN(percentile))
    throw new SettingError('Invalid latency-tracking-info-percentiles parameters');
  if (percentile >= 0 && percentile <= 100) return percentile;
  throw new SettingError('latency-tracking-info-percentiles parameters should sit between [0.0,100.0]');
}

export const settings = {
  'slowlog-log-slower-than': integer({
    summary: 'SLOWLOG keeps commands that take this many microseconds; -1 turns it off.',
    default: 10_000,
    min: -1,
  }),
  'slowlog-max-len': integer({ summary: 'How many commands SLOWLOG keeps.', default: 128 }),
  'latency-monitor-threshold': integer({
    summary: 'LATENCY keeps events that take this many milliseconds; 0 turns it off.',
    default: 0,
  }),
  'latency-tracking': yesNo({
    summary: "Whether INFO and LATENCY HISTOGRAM show the distribution of each command's time.",
    default: true,
  }),
  'latency-tracking-info-percentiles': custom<readonly number[]>({
    summary: 'The percentiles that INFO latencystats shows.',
    default: [50, 99, 99.9],
    multiWord: true,
    parse: (text) => text.split(/\s+/).filter(Boolean).map(parsePercentile),
    format: (percentiles) => percentiles.join(' '),
  }),
};
