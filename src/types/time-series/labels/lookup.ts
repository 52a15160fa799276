import { NULL } from '../../../memory/memory';
import type { Database } from '../../../store/database';
import { atomically } from '../edits';
import { asSeries, type Series } from '../series';
import { labelIndexOf } from '../type';
import type { Filter } from './filter';
import type { LabelIndex } from './label-index';
import type { Label } from './labels';

/** For a series that is in the database. If memory runs out, nothing has changed. */
export function relabel(db: Database, series: Series, labels: readonly Label[]): void {
  const index = labelIndexOf(db.table) as LabelIndex;
  atomically((edits) => {
    edits.push(series.prepareLabels(labels));
    index.add(series.entry, labels);
    index.remove(series.entry);
  });
}

/** In the order of their keys, and for reading only. With no filter, all series that have a label. */
export function findSeries(db: Database, filter: Filter | undefined): Series[] {
  const { table, keyspace } = db;
  const found: Series[] = [];
  for (const hash of labelIndexOf(table)?.candidates(filter) ?? []) {
    for (let handle = table.index.find(hash); handle !== NULL; handle = table.index.find(hash, handle)) {
      const series = asSeries(table.open(handle));
      if (!series || keyspace.expiry.isGone(db, series.entry)) continue;
      if (!filter || filter.accepts(series.labels)) found.push(series);
    }
  }
  return found.sort((a, b) => a.entry.key.compare(b.entry.key));
}
