/** V8 makes a typed array of up to this many integers much more quickly. */
const FIRST_ROOM = 16;
const MAX_KEPT_ROOM = 16 * 1024;

/** A growing list of 32-bit integers, outside the JavaScript heap. */
export class IntList {
  length = 0;

  /** `items` is its first room, which must not be empty. */
  constructor(public items: Int32Array = new Int32Array(FIRST_ROOM)) {}

  push(item: number): void {
    if (this.length === this.items.length) this.grow();
    this.items[this.length++] = item;
  }

  clear(): void {
    this.length = 0;
    if (this.items.length > MAX_KEPT_ROOM) this.items = new Int32Array(FIRST_ROOM);
  }

  /** It shares the list's memory. */
  view(): Int32Array {
    return this.items.subarray(0, this.length);
  }

  private grow(): void {
    const grown = new Int32Array(this.length * 2);
    grown.set(this.items);
    this.items = grown;
  }
}
