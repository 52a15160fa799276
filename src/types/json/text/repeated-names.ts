import { type Block, equalBytes } from '../../../base/bytes/block';
import type { Hasher } from '../../../memory/hasher';

const FIRST_WORDS = 16;
const KEPT_WORDS = 4096;

/** Finds the names that an object has more than once. It holds those of all the objects that a parser is inside. */
export class RepeatedNames {
  /** The parser sets it back when an object ends. */
  count = 0;
  /** For each name, where it starts and its length. */
  private names = new Int32Array(FIRST_WORDS);
  /** Open addressing: one more than the number of a name, or 0. */
  private table = new Int32Array(FIRST_WORDS);

  constructor(private readonly hasher: Hasher) {}

  add(start: number, length: number): void {
    if (2 * this.count === this.names.length) {
      const grown = new Int32Array(4 * this.names.length);
      grown.set(this.names);
      this.names = grown;
    }
    this.names[2 * this.count] = start;
    this.names[2 * this.count++ + 1] = length;
  }

  startOf(name: number): number {
    return this.names[2 * name];
  }

  clear(): void {
    this.count = 0;
    if (this.names.length <= KEPT_WORDS) return;
    this.names = new Int32Array(FIRST_WORDS);
    this.table = new Int32Array(FIRST_WORDS);
  }

  /**
   * For the names from number `first` on, which start at `base` in the block and further. Undefined if all differ.
   * Otherwise, the members to keep: for each name, in the order of first mention, the last that has it.
   */
  survivors(block: Block, base: number, first: number): Int32Array | undefined {
    const { count } = this;
    const mask = -1 >>> Math.clz32(2 * (count - first));
    if (mask >= this.table.length) this.table = new Int32Array(mask + 1);
    else for (let slot = 0; slot <= mask; slot++) this.table[slot] = 0;
    let latest: Int32Array | undefined;
    for (let name = first; name < count; name++) {
      const original = this.enter(block, base, name, mask);
      if (original === name) continue;
      latest ??= new Int32Array(count - first).map((_, i) => first + i);
      latest[original - first] = name;
      latest[name - first] = -1;
    }
    return latest?.filter((name) => name >= 0);
  }

  /** Returns the first name that is spelled like this one. */
  private enter(block: Block, base: number, name: number, mask: number): number {
    const { names, table } = this;
    const start = base + names[2 * name];
    const length = names[2 * name + 1];
    for (let slot = this.hasher.at(block, start, length) & mask; ; slot = (slot + 1) & mask) {
      const other = table[slot] - 1;
      if (other < 0) {
        table[slot] = name + 1;
        return name;
      }
      if (names[2 * other + 1] === length && equalBytes(block, start, block, base + names[2 * other], length))
        return other;
    }
  }
}
