// What the rows of all benchmarks come to together.

import { SPEED } from './comparison';
import { type Cell, geometricMean, type Table } from './report';

/** A row below this counts as lost. */
const PAR = 0.95;

type Ratio = readonly [name: string, ratio: number];

function pipelinedRatios({ title, columns, rows, pipelined = [] }: Table): Ratio[] {
  return rows
    .filter(([name]) => pipelined.includes(String(name)))
    .map((row) => [`${title.split(/,|\.| of /)[0]}: ${row[0]}`, Number(row[columns.indexOf(SPEED)])]);
}

const lostAmong = (ratios: readonly Ratio[]): Ratio[] => ratios.filter(([, ratio]) => ratio < PAR);

function total(name: string, ratios: readonly Ratio[]): Cell[] {
  return [name, ratios.length, geometricMean(ratios.map(([, ratio]) => ratio)), lostAmong(ratios).length];
}

/** `tables` are by the names of their files. */
export function summarize(tables: Readonly<Record<string, Table>>): Table[] {
  const { core, scripts, ...others } = tables;
  const groups = Object.entries({
    'Core commands': [core],
    Scripts: [scripts],
    'All others': Object.values(others),
  }).map(([name, members]) => ({ name, ratios: members.flatMap(pipelinedRatios) }));
  const lost = lostAmong(groups.flatMap(({ ratios }) => ratios)).sort((a, b) => a[1] - b[1]);
  return [
    {
      title: 'The pipelined rows',
      columns: ['', 'Rows', `Geometric mean, ${SPEED}`, `Rows under ${PAR}`],
      rows: groups.map(({ name, ratios }) => total(name, ratios)),
    },
    { title: `Those under ${PAR}`, columns: ['', SPEED], rows: lost.map((row) => [...row]) },
  ];
}
