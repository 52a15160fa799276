import type { Slice } from '../../../base/bytes/slice';
import { HashIndex } from '../../../memory/hash-index';
import type { Hasher } from '../../../memory/hasher';
import { NULL, offsetOf } from '../../../memory/memory';
import type { Column } from './column';
import { Ids } from './ids';
import { type Account, type SlotMap, type SlotWalk, WORD_BYTES, wordOf } from './slots';

export const NO_ID = -1;

/** Gives an id to each of a set of names: an index's keys, or its terms. */
export class Names {
  readonly ids: Ids = new Ids();
  private readonly slots: Column;
  /** It holds each id plus one, as zero stands for none. */
  private readonly index: HashIndex;

  constructor(
    private readonly account: Account,
    private readonly hasher: Hasher,
  ) {
    this.slots = this.ids.addColumn(account, 1, 0);
    this.index = HashIndex.create(account.memory);
  }

  /** What the account leaves out. */
  get indexBytes(): number {
    return this.index.bytes;
  }

  /** Good until the name is deleted, or the command ends. */
  nameOf(id: number): Slice {
    return this.account.stored(this.slots.get(id, 0));
  }

  find(name: Slice): number {
    const { memory } = this.account;
    const hash = this.hasher.of(name);
    for (let held = this.index.find(hash); held !== NULL; held = this.index.find(hash, held)) {
      const slot = this.slots.get(held - 1, 0);
      const length = memory.words(slot)[wordOf(slot)];
      if (name.equalsAt(memory.block(slot), offsetOf(slot) + WORD_BYTES, length)) return held - 1;
    }
    return NO_ID;
  }

  /** The name must be new. If memory runs out, nothing has changed. */
  add(name: Slice): number {
    const id = this.ids.take();
    try {
      this.slots.reserve(id);
      this.slots.set(id, 0, this.account.store(name));
      this.index.insert(this.hasher.of(name), id + 1);
    } catch (error) {
      this.ids.give(id);
      throw error;
    }
    return id;
  }

  delete(id: number): void {
    this.index.remove(this.hasher.of(this.nameOf(id)), id + 1);
    this.ids.give(id);
  }

  *walk(map: SlotMap): SlotWalk {
    yield* this.ids.walk(map);
    let cursor = 0;
    do {
      cursor = this.index.visitSegment(cursor, map);
      yield;
    } while (cursor !== 0);
  }
}
