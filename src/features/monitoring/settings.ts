import { INT32_MAX } from '../../base/numbers/int64';
import { custom, integer, type Setting, SettingError, yesNo } from '../../engine/settings/setting';
import { USUAL_EXTENT } from './shown-words';

const LOG_LENGTH = 128;

function sizeThreshold(what: string): Setting<number> {
  return integer({
    summary: `COMMANDLOG keeps commands whose ${what} has this many bytes; -1 turns that off.`,
    default: 1024 * 1024,
    min: -1,
  });
}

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
    aliases: ['commandlog-execution-slower-than'],
  }),
  'slowlog-max-len': integer({
    summary: 'How many commands SLOWLOG keeps.',
    default: LOG_LENGTH,
    aliases: ['commandlog-slow-execution-max-len'],
  }),
  'slowlog-entry-max-argc': integer({
    summary: 'How many words of a command SLOWLOG and COMMANDLOG keep.',
    default: USUAL_EXTENT.words,
    min: 2,
    max: INT32_MAX,
  }),
  'slowlog-entry-max-string-len': integer({
    summary: 'How many bytes of a word they keep.',
    default: USUAL_EXTENT.wordBytes,
    min: 1,
  }),
  'commandlog-request-larger-than': sizeThreshold('request'),
  'commandlog-large-request-max-len': integer({
    summary: 'How many of those it keeps.',
    default: LOG_LENGTH,
  }),
  'commandlog-reply-larger-than': sizeThreshold('reply'),
  'commandlog-large-reply-max-len': integer({ summary: 'How many of those it keeps.', default: LOG_LENGTH }),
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
