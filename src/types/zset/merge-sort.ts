// `TypedArray.sort` with a comparator copies its input to the heap, and makes no use of runs that are in order.

export interface Ordering {
  follows(item: number, other: number): boolean;
}

const INSERTED_RUN = 8;

/** Sorts `count` items at `start`, with as much room at `spare`. Returns at which of the two they end up. */
export function mergeSort(
  items: Int32Array,
  start: number,
  spare: number,
  count: number,
  ordering: Ordering,
): number {
  for (let at = 0; at < count; at += INSERTED_RUN) {
    insertionSort(items, start + at, start + Math.min(count, at + INSERTED_RUN), ordering);
  }
  let from = start;
  for (let run = INSERTED_RUN; run < count; run *= 2) {
    const to = from === start ? spare : start;
    for (let at = 0; at < count; at += run * 2) {
      const middle = from + Math.min(count, at + run);
      merge(items, from + at, middle, from + Math.min(count, at + run * 2), to + at, ordering);
    }
    from = to;
  }
  return from;
}

function insertionSort(items: Int32Array, start: number, end: number, ordering: Ordering): void {
  for (let next = start + 1; next < end; next++) {
    const item = items[next];
    let at = next;
    for (; at > start && ordering.follows(items[at - 1], item); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

function merge(
  items: Int32Array,
  start: number,
  middle: number,
  end: number,
  target: number,
  ordering: Ordering,
): void {
  let low = start;
  let high = middle;
  let to = target;
  if (high < end && ordering.follows(items[middle - 1], items[middle])) {
    while (low < middle && high < end) {
      items[to++] = ordering.follows(items[low], items[high]) ? items[high++] : items[low++];
    }
  }
  while (low < middle) items[to++] = items[low++];
  while (high < end) items[to++] = items[high++];
}
