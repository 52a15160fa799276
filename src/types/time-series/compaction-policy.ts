// The text of `ts-compaction-policy`: rules such as `avg:1h:10d`, with semicolons between them.

import { INT64_MAX, type Int64, narrow } from '../../base/numbers/int64';
import { SettingError } from '../../engine/settings/setting';
import { AGGREGATORS, type Aggregator, MAX_RULES, wordAmong } from './vocabulary';

export interface PolicyRule {
  readonly aggregator: Aggregator;
  readonly duration: Int64;
  readonly retention: Int64;
  readonly alignment: Int64;
}

/** In milliseconds, the longest first. */
const UNITS = { d: 86_400_000n, h: 3_600_000n, M: 60_000n, s: 1000n, m: 1n };
type Unit = keyof typeof UNITS;

function parseSpan(text: string | undefined): Int64 | undefined {
  const [, digits, unit] = /^(\d{1,19})([dhMsm])$/.exec(text === '0' ? '0m' : (text ?? '')) ?? [];
  const span = digits && BigInt(digits) * UNITS[unit as Unit];
  return typeof span === 'bigint' && span <= INT64_MAX ? narrow(span) : undefined;
}

function formatSpan(span: Int64): string {
  const [unit, length] = Object.entries(UNITS).find(([, it]) => BigInt(span) % it === 0n) as [Unit, bigint];
  return `${BigInt(span) / length}${unit}`;
}

function parseRule(text: string): PolicyRule | undefined {
  const [name, ...spans] = text.split(':');
  const aggregator = wordAmong(AGGREGATORS, name);
  const [duration, retention, alignment] = [spans[0], spans[1], spans[2] ?? '0'].map(parseSpan);
  if (!aggregator || !duration || retention === undefined || alignment === undefined) return undefined;
  return spans.length > 3 ? undefined : { aggregator, duration, retention, alignment };
}

/** Throws a `SettingError`. */
export function parsePolicy(text: string): PolicyRule[] {
  const rules = text.split(';').filter(Boolean).map(parseRule);
  if (rules.length <= MAX_RULES && rules.every((rule) => rule !== undefined)) return rules;
  throw new SettingError(`Invalid compaction policy: ${text}`);
}

export function formatPolicy(rules: readonly PolicyRule[]): string {
  const formatRule = ({ aggregator, duration, retention, alignment }: PolicyRule): string =>
    [aggregator, ...[duration, retention, ...(alignment ? [alignment] : [])].map(formatSpan)].join(':');
  return rules.map(formatRule).join(';');
}
