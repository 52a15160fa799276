/** A buffer this much longer than the wanted count makes each item's share of the sorting small. */
const MIN_SLACK = 32;

/** Keeps the first `count` of what it is offered, in a total order, in time that grows with n log count. */
export class Best<Item> {
  /** Once it is set, nothing that comes after it can be among the first. */
  cutoff: Item | undefined = undefined;

  private readonly items: Item[] = [];

  constructor(
    private readonly count: number,
    private readonly compare: (one: Item, other: Item) => number,
    /** Hears of each item that was kept for a while, and no longer is. */
    private readonly onDrop?: (item: Item) => void,
  ) {}

  /** Returns whether it is kept for now. */
  offer(item: Item): boolean {
    if (this.cutoff !== undefined && this.compare(item, this.cutoff) >= 0) return false;
    if (this.items.length >= 2 * this.count + MIN_SLACK) this.trim();
    this.items.push(item);
    return true;
  }

  /** In order. */
  drain(): Item[] {
    this.trim();
    return this.items;
  }

  private trim(): void {
    const dropped = this.items.sort(this.compare).splice(this.count);
    if (this.onDrop) dropped.forEach(this.onDrop);
    this.cutoff = this.items[this.count - 1];
  }
}
