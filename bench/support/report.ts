export type Cell = string | number | undefined;

/** By their rows' names. */
export type Figures = Readonly<Record<string, Cell>>;

export interface Table {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  /** The names of the rows that time a pipelined command, which the summary covers. */
  readonly pipelined?: readonly string[];
}

export function percentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

/** A text stands for a figure beyond any number. */
export function medianFigures(runs: readonly Figures[]): Figures {
  const rank = (cell: Cell): number => (typeof cell === 'number' ? cell : Number.MAX_VALUE);
  const medianOf = (row: string): Cell =>
    runs.map((run) => run[row]).sort((a, b) => rank(a) - rank(b))[runs.length >> 1];
  return Object.fromEntries(Object.keys(runs[0]).map((row) => [row, medianOf(row)]));
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function formatCell(cell: Cell): string {
  if (typeof cell !== 'number') return cell ?? '';
  if (Number.isNaN(cell)) return '';
  const decimals = Number.isInteger(cell) || Math.abs(cell) >= 100 ? 0 : Math.abs(cell) >= 10 ? 1 : 2;
  return cell.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function toMarkdown({ title, columns, rows }: Table): string {
  const line = (cells: readonly Cell[]): string => `| ${cells.map(formatCell).join(' | ')} |`;
  const rule = columns.map((_, i) => (i === 0 ? '---' : '--:'));
  return [`### ${title}`, '', line(columns), line(rule), ...rows.map(line), ''].join('\n');
}
