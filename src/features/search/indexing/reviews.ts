import type { Slice } from '../../../base/bytes/slice';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Storage } from '../../../store/entries/storage';
import type { Column } from '../storage/column';
import { Names, NO_ID } from '../storage/names';
import { NumberRows } from '../storage/number-rows';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';

/**
 * The hashes to read again when a field of theirs comes due, since the store may not have removed it by the next
 * query. Some are in no index until then, as a filter or a bad value keeps them out.
 */
export class Reviews {
  readonly account: Account;
  private readonly keys: Names;
  private readonly times: Column;
  private readonly order: NumberRows;

  constructor(storage: Storage) {
    this.account = new Account(storage.memory);
    this.keys = new Names(this.account, storage.hasher);
    this.times = this.keys.ids.addColumn(this.account, 2);
    this.order = new NumberRows(this.account);
  }

  /** NO_DEADLINE forgets the key. */
  set(key: Slice, time: number): void {
    let id = this.keys.ids.size === 0 ? NO_ID : this.keys.find(key);
    if (id !== NO_ID) this.order.delete(this.times.getDouble(id, 0), id);
    if (time === NO_DEADLINE) return id === NO_ID ? undefined : this.keys.delete(id);
    if (id === NO_ID) id = this.keys.add(key);
    this.times.setDouble(id, 0, time);
    this.order.add(time, id);
  }

  /** A key whose time has come. It stays first until it is `set` again. */
  firstDue(dueThrough: number): Slice | undefined {
    const id = this.order.firstUpTo(dueThrough);
    return id === undefined ? undefined : this.keys.nameOf(id).copy();
  }

  *walk(map: SlotMap): SlotWalk {
    yield* this.order.walk(map);
    yield* this.keys.walk(map);
  }
}
