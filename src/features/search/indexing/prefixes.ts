import type { Slice } from '../../../base/bytes/slice';
import type { SearchIndex } from './search-index';

const NONE: readonly SearchIndex[] = [];
const EMPTY = 256;

/** Finds the indexes that a key is under the prefixes of, however many indexes there are. */
export class Prefixes {
  private readonly byPrefix = new Map<string, readonly SearchIndex[]>();
  /** How many prefixes have each length. */
  private readonly lengths = new Map<number, number>();
  /** How many start with each byte, and last how many are empty. Most other keys are told by that alone. */
  private readonly starts = new Uint32Array(EMPTY + 1);

  add(index: SearchIndex): void {
    for (const prefix of new Set(index.definition.prefixes)) {
      this.byPrefix.set(prefix, [...(this.byPrefix.get(prefix) ?? NONE), index]);
      this.count(prefix, 1);
    }
  }

  delete(index: SearchIndex): void {
    for (const prefix of new Set(index.definition.prefixes)) {
      const others = (this.byPrefix.get(prefix) ?? NONE).filter((it) => it !== index);
      if (others.length > 0) this.byPrefix.set(prefix, others);
      else this.byPrefix.delete(prefix);
      this.count(prefix, -1);
    }
  }

  mayCover(key: Slice): boolean {
    return this.starts[EMPTY] > 0 || (key.length > 0 && this.starts[key.byteAt(0)] > 0);
  }

  covering(key: Slice): readonly SearchIndex[] {
    let found = NONE;
    for (const length of this.lengths.keys()) {
      const indexes = length <= key.length ? this.byPrefix.get(key.part(0, length).toString()) : undefined;
      if (indexes) found = found === NONE ? indexes : [...new Set([...found, ...indexes])];
    }
    return found;
  }

  private count(prefix: string, change: number): void {
    const count = (this.lengths.get(prefix.length) ?? 0) + change;
    if (count > 0) this.lengths.set(prefix.length, count);
    else this.lengths.delete(prefix.length);
    this.starts[prefix === '' ? EMPTY : prefix.charCodeAt(0)] += change;
  }
}
