// The README's picture: three panels of bars, in all of which shorter is better.

import { CHAT } from '../traffic/chat';
import { JOB_QUEUE } from '../traffic/job-queue';
import { WEB_APP } from '../traffic/web-app';
import type { Cell, Table } from './report';

const SERVERS = ['Mayfly', 'Redis', 'Valkey'];
const COLOURS = ['#0b7a75', '#c2452d', '#7a7f9a'];
const WIDTH = 900;
const PANEL_WIDTH = 300;
const BAR_LEFT = 68;
const BAR_WIDTH = 165;
const BAR_HEIGHT = 13;
const GROUP_HEIGHT = 70;
const TOP = 56;

interface Group {
  readonly label: string;
  /** A string stands for a figure beyond any scale. */
  readonly values: readonly Cell[];
}

interface Panel {
  readonly title: string;
  readonly unit: string;
  readonly groups: readonly Group[];
}

function group(label: string, table: Table, rowName: string): Group {
  const row = table.rows.find(([name]) => name === rowName) ?? [];
  return {
    label,
    values: SERVERS.map((name) => row[table.columns.findIndex((it) => it.split(',')[0] === name)]),
  };
}

function text(x: number, y: number, content: string, style = ''): string {
  return `<text x="${x}" y="${y}" ${style}>${content}</text>`;
}

function drawBar(value: Cell, server: number, y: number, scale: number): string {
  if (value === undefined) return '';
  const isNumber = typeof value === 'number';
  const width = isNumber ? Math.max(1.5, (value / scale) * BAR_WIDTH) : BAR_WIDTH;
  const label = isNumber
    ? value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 })
    : value;
  return [
    text(BAR_LEFT - 6, y + 11, SERVERS[server], 'text-anchor="end"'),
    `<rect x="${BAR_LEFT}" y="${y}" width="${width.toFixed(1)}" height="${BAR_HEIGHT}" fill="${COLOURS[server]}"${isNumber ? '' : ' opacity="0.45"'}/>`,
    text(Math.round(BAR_LEFT + width + 5), y + 11, label),
  ].join('');
}

function drawPanel({ title, unit, groups }: Panel, index: number): string {
  const numbers = groups.flatMap(({ values }) => values.filter((value) => typeof value === 'number'));
  const isOffScale = groups.some(({ values }) => values.some((value) => typeof value === 'string'));
  const scale = Math.max(...numbers) * (isOffScale ? 1.5 : 1);
  const drawn = groups.flatMap(({ label, values }, i) => [
    text(20, TOP + i * GROUP_HEIGHT + 10, label, 'font-weight="bold"'),
    ...values.map((value, server) =>
      drawBar(value, server, TOP + i * GROUP_HEIGHT + 16 + server * 15, scale),
    ),
  ]);
  const heading =
    text(20, 24, title, 'font-size="15" font-weight="bold"') + text(20, 41, unit, 'fill="#555"');
  return `<g transform="translate(${index * PANEL_WIDTH})">${heading}\n${drawn.join('\n')}</g>`;
}

export function drawChart([keys, fields]: readonly Table[], speed: Table, memory: Table): string {
  const p99 = 'p99 lateness, ms';
  const panels: Panel[] = [
    {
      title: 'Expiry lateness',
      unit: 'p99, in ms, among 500,000 far deadlines',
      groups: [group('Keys', keys, p99), group('Hash fields', fields, p99)],
    },
    {
      title: 'Server CPU per command',
      unit: 'ns, mixed traffic at pipeline 64',
      groups: [WEB_APP, JOB_QUEUE, CHAT].map(({ name }) => group(name, speed, name)),
    },
    {
      title: 'Memory per key',
      unit: 'resident bytes, 2M keys',
      groups: memory.rows.map(([name]) => group(String(name), memory, String(name))),
    },
  ];
  const height = TOP + 3 * GROUP_HEIGHT + 6;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="11.5" fill="#1a1a1a">`,
    `<title>Mayfly beside Redis and Valkey; shorter is better</title><rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    ...panels.map(drawPanel),
    text(20, height - 22, 'Shorter is better.', 'fill="#555"'),
    '</svg>\n',
  ].join('\n');
}
