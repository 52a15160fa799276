import type { Digest } from '../../../store/entries/digest';
import type { Entry } from '../../../store/entries/entry';
import type { SlotVisitor } from '../../../store/entries/slots';
import type { ValueType } from '../../../store/entries/value-type';
import { forkingWhileFew } from '../../../store/rows/forking';
import { SlotWalk } from '../../../store/rows/slot-walk';
import { PAGE_BYTES } from './sheet';
import type { Sketch } from './sketch';

/** The pages of eight gigabytes. */
const MAX_FORKED_SLOTS = 2 ** 17 + 2 ** 10;

interface Particulars<View extends Sketch>
  extends Pick<ValueType<View>, 'code' | 'name' | 'emptyBytes' | 'open' | 'codec'> {
  /** For the digest: all of a value that is not in its sheets, as a byte string. */
  describe(value: View): string;
}

export function sketchType<View extends Sketch>({ describe, ...type }: Particulars<View>): ValueType<View> {
  const visitSlots = (entry: Entry, cursor: number, visit: SlotVisitor, share?: SlotVisitor): number =>
    type.open(entry).visitSlots(new SlotWalk(visit, share), cursor);
  const digest = (value: View, into: Digest): void => {
    into.mix(describe(value));
    for (const sheet of value.sheets) {
      for (let offset = 0; offset < sheet.length; offset += PAGE_BYTES) into.mix(sheet.partAt(offset));
    }
  };
  return {
    ...type,
    refusesCopy: true,
    visitSlots,
    digest,
    forking: forkingWhileFew(visitSlots, MAX_FORKED_SLOTS),
  };
}
