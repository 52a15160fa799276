import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { measureHeap } from '../../memory/headroom';

/** What the objects for one channel or key take, besides its name. */
const NAME_OVERHEAD_BYTES = 768;
/** No heap is so small that this needs a look at its limit. */
const UNCHECKED_BYTES = 1024 * 1024;
/** A request's word, and what a command may make of it. */
const WORD_BYTES = 160;
const HEAP_SHARE = 0.5;

const TOO_MANY_NAMES = new ReplyError(
  'OOM this client has too many subscriptions, watched or awaited keys, tracked prefixes and fieldsets',
);

export function heapBytesOf(name: Slice | string): number {
  return NAME_OVERHEAD_BYTES + name.length;
}

interface Holder {
  heapBytes: number;
}

/**
 * Bounds what clients make the server keep on the JavaScript heap, which ends the process when it is full. A
 * client may hold no more than stays free, so one that takes all it can leaves as much again for the others.
 */
export class HeapAllowance {
  private usedBytes = 0;
  private limitBytes: number | undefined = undefined;

  get totalBytes(): number {
    this.limitBytes ??= measureHeap().limitBytes * HEAP_SHARE;
    return this.limitBytes;
  }

  /** The most words that one request may have. */
  readonly maxWords = (): number => this.totalBytes / WORD_BYTES;

  /** Throws the refusal if the holder may not take this much more. */
  check(holder: Holder, bytes: number): void {
    const used = this.usedBytes + bytes;
    if (used > UNCHECKED_BYTES && holder.heapBytes + bytes > this.totalBytes - used) throw TOO_MANY_NAMES;
  }

  take(holder: Holder, bytes: number): void {
    this.check(holder, bytes);
    this.giveBack(holder, -bytes);
  }

  giveBack(holder: Holder, bytes: number): void {
    holder.heapBytes -= bytes;
    this.usedBytes -= bytes;
  }
}
