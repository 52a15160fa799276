import { Block, copyBytes, EMPTY_BLOCK } from '../../base/bytes/block';

const PAGE_BYTES = 64 * 1024;
/** New pages cost page faults and garbage collections, so some are used again. */
const MAX_SPARE_PAGES = 16;

/**
 * A window on an endless run of bytes, addressed by offset. What is written stays in place until it is dropped,
 * so any number of sockets can send views of it.
 */
export class PagedBytes {
  /** The offset of the first byte that is kept, and the one after the last. */
  start: number;
  end: number;
  private readonly pages: Block[] = [];
  private readonly spare: Block[] = [];
  private last: Block = EMPTY_BLOCK;
  private lastUsed = PAGE_BYTES;

  constructor(offset = 0) {
    this.start = this.end = offset;
  }

  append(source: Block, from: number, length: number): void {
    this.end += length;
    for (let done = 0; done < length; ) {
      if (this.lastUsed === PAGE_BYTES) this.addPage();
      const count = Math.min(length - done, PAGE_BYTES - this.lastUsed);
      copyBytes(source, from + done, this.last, this.lastUsed, count);
      this.lastUsed += count;
      done += count;
    }
  }

  views(from: number, to: number): Buffer[] {
    const views: Buffer[] = [];
    for (let at = from; at < to; ) {
      const skipped = (at - this.start) % PAGE_BYTES;
      const page = this.pages[(at - this.start - skipped) / PAGE_BYTES];
      const count = Math.min(to - at, PAGE_BYTES - skipped);
      views.push(page.bytes.subarray(skipped, skipped + count));
      at += count;
    }
    return views;
  }

  /** Lets go of the whole pages before the offset. Views of them go stale at the next `append`. */
  dropBefore(offset: number): void {
    const count = Math.floor((offset - this.start) / PAGE_BYTES);
    if (count <= 0) return;
    this.spare.push(...this.pages.splice(0, count).slice(0, MAX_SPARE_PAGES - this.spare.length));
    this.start += count * PAGE_BYTES;
  }

  private addPage(): void {
    this.last = this.spare.pop() ?? Block.allocate(PAGE_BYTES);
    this.lastUsed = 0;
    this.pages.push(this.last);
  }
}
