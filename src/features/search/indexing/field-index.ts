import type { Account, SlotMap, SlotWalk } from '../storage/slots';
import type { Source } from './source';

/** What an index keeps of one field. */
export interface FieldIndex {
  readonly account: Account;
  /**
   * Takes in the document's present value, in place of any before it, and returns whether it has one. It throws a
   * `ReplyError` for a bad value and when memory runs out, after which `remove` still works.
   */
  set(doc: number, source: Source): boolean;
  /** It never fails. */
  remove(doc: number): void;
  /** Leaves out the columns of documents, which their ids see to. */
  walk(map: SlotMap): SlotWalk;
}
