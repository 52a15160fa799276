/** A queue that gives the earliest first. Of equals it gives the newest, so that a walk goes down before it goes wide. */
export class Frontier<Item extends { readonly deadline: number }> {
  private readonly heap: { item: Item; arrival: number }[] = [];
  private arrivals = 0;

  readonly add = (item: Item): void => {
    let at = this.heap.push({ item, arrival: this.arrivals++ }) - 1;
    while (at > 0 && this.precedes(at, (at - 1) >>> 1)) at = this.swap(at, (at - 1) >>> 1);
  };

  take(): Item | undefined {
    const { heap } = this;
    if (heap.length === 0) return undefined;
    this.swap(0, heap.length - 1);
    const first = heap.pop()?.item;
    for (let at = 0; 2 * at + 1 < heap.length; ) {
      const left = 2 * at + 1;
      const child = left + 1 < heap.length && this.precedes(left + 1, left) ? left + 1 : left;
      if (!this.precedes(child, at)) break;
      at = this.swap(at, child);
    }
    return first;
  }

  private precedes(a: number, b: number): boolean {
    const { heap } = this;
    return (heap[a].item.deadline - heap[b].item.deadline || heap[b].arrival - heap[a].arrival) < 0;
  }

  /** Returns `to`. */
  private swap(from: number, to: number): number {
    const { heap } = this;
    [heap[from], heap[to]] = [heap[to], heap[from]];
    return to;
  }
}
