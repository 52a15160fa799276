// What the rows of all benchmarks come to together.

import { type Cell, geometricMean, type Table } from './report';

/** A row below this counts as lost. */
const PAR = 0.95;
const REFERENCE = 'x Redis';

export function summarize(tables: readonly Table[]): Table[] {
  const timed = tables.filter(({ pipelined }) => pipelined?.length);
  const headings = timed[0].columns.filter((heading) => heading.startsWith('x '));
  const rows = timed.flatMap(({ title, columns, rows, pipelined }) =>
    rows
      .filter(([name]) => pipelined?.includes(String(name)))
      .map((row) => ({
        name: `${title.split(/,|\.| of /)[0]}: ${row[0]}`,
        ratios: headings.map((heading) => Number(row[columns.indexOf(heading)])),
      })),
  );
  const byHeading = (figure: (ratios: number[]) => number): Cell[] =>
    headings.map((_, i) => figure(rows.map(({ ratios }) => ratios[i]).filter(Number.isFinite)));
  const reference = headings.indexOf(REFERENCE);
  const lost = rows.filter(({ ratios }) => ratios[reference] < PAR);
  return [
    {
      title: `All ${rows.length} pipelined rows`,
      columns: ['', ...headings],
      rows: [
        ['Geometric mean', ...byHeading(geometricMean)],
        [`Rows under ${PAR}`, ...byHeading((ratios) => ratios.filter((ratio) => ratio < PAR).length)],
      ],
    },
    {
      title: `The pipelined rows under ${PAR}${REFERENCE}`,
      columns: ['', ...headings],
      rows: lost
        .sort((a, b) => a.ratios[reference] - b.ratios[reference])
        .map(({ name, ratios }) => [name, ...ratios]),
    },
  ];
}
