// The report for people.

import { formatBytes } from '../../base/bytes/format-bytes';
import { quote } from '../../base/bytes/quoting';
import { DAY, HOUR, MINUTE, SECOND, type Span } from './calendar';
import type { Group } from './census';
import type { Report } from './report';

const BAR_COLUMNS = 40;
const UNITS = [
  [DAY, 'd'],
  [HOUR, 'h'],
  [MINUTE, 'm'],
  [SECOND, 's'],
] as const;
/** No control, space or mark of direction, no sign of bad UTF-8, and nothing that looks like the report's own words. */
const PLAIN_NAME = /^(?!["(])(?:(?!\ufffd)[\p{L}\p{N}\p{P}\p{S}])+$/u;

/** For a message that may hold a server's words. */
export function withoutControls(text: string): string {
  return text.replace(/\p{C}/gu, '?');
}

export function toText(report: Report): string {
  const { source, time, total, skipped } = report;
  const size = (bytes: number): string => (report.hasBytes ? formatBytes(bytes) : '-');
  const share = percent(total.withoutTtl.keys, total.all.keys);
  const lines = [
    `${withoutControls(source)} at ${new Date(time).toISOString()}`,
    `Keys: ${count(total.all.keys)} (${size(total.all.bytes)}). With no TTL: ${count(total.withoutTtl.keys)} (${size(total.withoutTtl.bytes)}), or ${share}.`,
  ];
  if (!report.hasBytes) lines.push('The server refuses MEMORY USAGE, so sizes are missing.');
  if (skipped)
    lines.push(`Keys that could not be read: ${count(skipped.keys)} (${withoutControls(skipped.error)})`);
  if (total.all.keys > 0) lines.push('', ...prefixTable(report, size));
  if (total.all.keys > total.withoutTtl.keys) lines.push('', ...chart(report, size));
  if (report.peak) lines.push('', describePeak(report.peak, time));
  return lines.join('\n');
}

function prefixTable({ prefixes, others }: Report, size: (bytes: number) => string): string[] {
  const row = (name: string, { all, withoutTtl }: Group): string[] => [
    count(all.keys),
    size(all.bytes),
    percent(withoutTtl.keys, all.keys),
    size(withoutTtl.bytes),
    name,
  ];
  return align([
    ['Keys', 'Size', 'No TTL', 'Its size', 'Prefix'],
    ...prefixes.map(({ prefix, group }) => row(showPrefix(prefix), group)),
    ...(others.all.keys > 0 ? [row('(others)', others)] : []),
  ]);
}

function showPrefix(prefix: string): string {
  if (prefix === '') return '(none)';
  const text = Buffer.from(prefix, 'latin1').toString();
  return PLAIN_NAME.test(text) ? text : quote(prefix);
}

function chart({ overdue, due }: Report, size: (bytes: number) => string): string[] {
  const bars = [
    ...(overdue.keys > 0 ? [{ label: 'already', ...overdue }] : []),
    ...due.map((span) => ({
      label: span.toMs === null ? 'later' : `${duration(span.fromMs)} - ${duration(span.toMs)}`,
      ...span,
    })),
  ];
  const most = Math.max(...bars.map(({ keys }) => keys));
  return align([
    ['Due in', 'Keys', 'Size', ''],
    ...bars.map(({ label, keys, bytes }) => [
      label,
      count(keys),
      size(bytes),
      '█'.repeat(Math.ceil((BAR_COLUMNS * keys) / most)),
    ]),
  ]);
}

function describePeak({ fromMs, toMs, keys }: Span, time: number): string {
  const when = new Date(time + fromMs).toISOString();
  return `Most at once: ${count(keys)} within ${duration(Number(toMs) - fromMs)}, in ${duration(fromMs)} (${when})`;
}

/** To the right, but for the last column, whose width on a terminal is unknown. */
function align(rows: readonly string[][]): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => (column === row.length - 1 ? cell : cell.padStart(widths[column])))
      .join('  ')
      .trimEnd(),
  );
}

function count(number: number): string {
  return number.toLocaleString('en-US');
}

/** Only none is 0%, and only all is 100%. */
function percent(part: number, whole: number): string {
  if (part === 0 || part === whole) return part === 0 ? '0%' : '100%';
  return `${Math.min(Math.max((100 * part) / whole, 0.1), 99.9).toFixed(1)}%`;
}

function duration(ms: number): string {
  let left = ms;
  const parts = UNITS.map(([unitMs, letter]) => {
    const units = Math.floor(left / unitMs);
    left -= units * unitMs;
    return units > 0 ? `${units}${letter}` : '';
  });
  return parts.join('') || '0s';
}
