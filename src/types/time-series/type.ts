import type { Entry } from '../../store/entries/entry';
import type { SlotVisitor } from '../../store/entries/slots';
import type { ValueType } from '../../store/entries/value-type';
import type { KeyTable } from '../../store/key-table';
import { forkingWhileFew } from '../../store/rows/forking';
import { SlotWalk } from '../../store/rows/slot-walk';
import { digestSeries, SERIES_CODEC } from './codec';
import { LabelIndex } from './labels/label-index';
import { MODULE_TYPE } from './record';
import { SERIES_TIES } from './rules/partners';
import { SERIES_BYTES, SERIES_CODE, Series } from './series';

/** Reading and sharing this many takes a few milliseconds. */
const MAX_FORKED_SLOTS = 2 ** 15;

function visitSlots(entry: Entry, cursor: number, visit: SlotVisitor, share?: SlotVisitor): number {
  return new Series(entry).visitSlots(cursor, new SlotWalk(visit, share));
}

export const SERIES: ValueType<Series> = {
  code: SERIES_CODE,
  name: MODULE_TYPE.name,
  emptyBytes: SERIES_BYTES,
  open: (entry) => new Series(entry),
  codec: SERIES_CODEC,
  digest: digestSeries,
  visitSlots,
  forking: forkingWhileFew(visitSlots, MAX_FORKED_SLOTS),
  prefetch(entry, _member, _pass, prefetcher) {
    Series.prefetch(entry, prefetcher);
    return false;
  },
  ties: SERIES_TIES,
  createRoster: (storage) => new LabelIndex(storage, (entry) => new Series(entry).labels),
};

/** Undefined if the table has never had a series. */
export function labelIndexOf(table: KeyTable): LabelIndex | undefined {
  return table.rosters?.of(SERIES) as LabelIndex | undefined;
}
