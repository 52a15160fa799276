import { SLOT_COUNT } from '../slots';

export type SlotRange = [first: number, last: number];

export const SLOT_SET_BYTES: number = SLOT_COUNT / 8;

const NO_SLOTS = Buffer.alloc(SLOT_SET_BYTES);

/** A bit for each slot, as the bus sends it. */
export class SlotSet {
  constructor(readonly bytes: Buffer = Buffer.alloc(SLOT_SET_BYTES)) {}

  get isEmpty(): boolean {
    return this.bytes.equals(NO_SLOTS);
  }

  has(slot: number): boolean {
    return (this.bytes[slot >> 3] & (1 << (slot & 7))) !== 0;
  }

  add(slot: number): void {
    this.bytes[slot >> 3] |= 1 << (slot & 7);
  }

  addRange(first: number, last: number): void {
    // The slots of the bytes that it fills.
    const [from, to] = [Math.min((first + 7) & ~7, last + 1), (last + 1) & ~7];
    for (let slot = first; slot < from; slot++) this.add(slot);
    if (from < to) this.bytes.fill(0xff, from >> 3, to >> 3);
    for (let slot = Math.max(from, to); slot <= last; slot++) this.add(slot);
  }

  delete(slot: number): void {
    this.bytes[slot >> 3] &= ~(1 << (slot & 7));
  }

  equals(other: SlotSet): boolean {
    return this.bytes.equals(other.bytes);
  }

  without(other: SlotSet): SlotSet {
    const bytes = Buffer.from(this.bytes);
    if (this.isEmpty || other.isEmpty) return new SlotSet(bytes);
    for (let i = 0; i < SLOT_SET_BYTES; i++) bytes[i] &= ~other.bytes[i];
    return new SlotSet(bytes);
  }

  /** Of the slots in `scope`, it gets those that `present` has, and loses the others. */
  update(scope: SlotSet, present: SlotSet): void {
    const { bytes } = this;
    for (let i = 0; i < SLOT_SET_BYTES; i++) bytes[i] = (bytes[i] & ~scope.bytes[i]) | present.bytes[i];
  }

  /** In order. */
  list(): number[] {
    const slots: number[] = [];
    for (const [first, last] of this.ranges()) for (let slot = first; slot <= last; slot++) slots.push(slot);
    return slots;
  }

  ranges(): SlotRange[] {
    const ranges: SlotRange[] = [];
    if (this.isEmpty) return ranges;
    for (let first = this.find(true, 0); first < SLOT_COUNT; ) {
      const end = this.find(false, first);
      ranges.push([first, end - 1]);
      first = this.find(true, end);
    }
    return ranges;
  }

  /** The next slot that is in the set, or that is not. `SLOT_COUNT` if there is none. */
  private find(isPresent: boolean, from: number): number {
    const passedByte = isPresent ? 0 : 0xff;
    let slot = from;
    while (slot < SLOT_COUNT) {
      if (this.bytes[slot >> 3] === passedByte) slot = (slot | 7) + 1;
      else if (this.has(slot) === isPresent) break;
      else slot++;
    }
    return slot;
  }
}
