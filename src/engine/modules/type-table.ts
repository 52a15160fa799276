import { type ValueType, ValueTypes } from '../../store/entries/value-type';
import type { RecordKind } from '../../store/rdb/codec';

/** One server's types, which a lazy module adds to when it is loaded. */
export class TypeTable extends ValueTypes {
  private readonly loaders = new Map<RecordKind, () => void>();

  /** Has `load` called when a record of this kind is met, and no type reads it yet. */
  expect(kind: RecordKind, load: () => void): void {
    this.loaders.set(kind, load);
  }

  override storedAs(kind: RecordKind): ValueType | undefined {
    const known = super.storedAs(kind);
    if (known) return known;
    this.loaders.get(kind)?.();
    return super.storedAs(kind);
  }
}
