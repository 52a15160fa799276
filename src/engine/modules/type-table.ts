import { type ValueType, ValueTypes } from '../../store/entries/value-type';

/** One server's types, which a lazy module adds to when it is loaded. */
export class TypeTable extends ValueTypes {
  private readonly loaders = new Map<number, () => void>();

  /** Has `load` called when a record of this kind is met, and no type reads it yet. */
  expect(objectType: number, load: () => void): void {
    this.loaders.set(objectType, load);
  }

  override storedAs(objectType: number): ValueType | undefined {
    const known = super.storedAs(objectType);
    if (known) return known;
    this.loaders.get(objectType)?.();
    return super.storedAs(objectType);
  }
}
