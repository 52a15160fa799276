import { ReplyError } from '../../../base/errors';
import { once } from '../../../base/once';
import type { Timer } from '../../../base/time/clock';
import { measureHeap } from '../../../memory/headroom';
import type { ReplyWriter } from '../../../resp/writer';
import type { Host } from '../host';
import type { SearchIndex } from '../indexing/search-index';
import { Budget } from '../query/budget';
import type { Aggregation } from './aggregation';
import { Bookmarks } from './bookmarks';
import type { CursorSettings } from './request';

/** What the running pipeline and all cursors may hold of V8's old generation. */
const HEAP_SHARE = 0.25;
/** What a cursor's stages take, with so much more for each byte of its request. */
const CURSOR_BYTES = 8192;
const BYTES_PER_REQUEST_BYTE = 32;
/** Some clients read an id as a 32-bit integer. */
const ID_BOUND = 2 ** 31 - 1;
const NO_CURSOR = 0;

interface Cursor {
  readonly id: number;
  readonly aggregation: Aggregation;
  readonly settings: CursorSettings;
  readonly bookmarks: Bookmarks;
  readonly heapBytes: number;
  timer?: Timer;
}

/** The aggregations that wait for FT.CURSOR READ. */
export class Cursors {
  private readonly byId = new Map<number, Cursor>();
  private readonly countByIndex = new Map<SearchIndex, number>();
  private heapBytes = 0;
  private readonly heapLimit = once(() => measureHeap().limitBytes * HEAP_SHARE);

  constructor(private readonly engine: Host) {}

  get size(): number {
    return this.byId.size;
  }

  /** What a pipeline that starts now may hold. */
  get freeBytes(): number {
    return Math.min(this.engine.config.get('search-max-aggregate-memory'), this.heapLimit() - this.heapBytes);
  }

  countOf(index: SearchIndex): number {
    return this.countByIndex.get(index) ?? 0;
  }

  checkRoom(index: SearchIndex): void {
    const limit = this.engine.config.get('search-index-cursor-limit');
    if (this.countOf(index) >= limit)
      throw new ReplyError(`INDEX_CURSOR_LIMIT of ${limit} has been reached for an index`);
  }

  /** Replies with the first rows, and with the id of a cursor if there may be more. */
  open(reply: ReplyWriter, aggregation: Aggregation, settings: CursorSettings, requestBytes: number): void {
    reply.array(2);
    aggregation.write(reply, settings.count);
    if (aggregation.isDone) return reply.integer(NO_CURSOR);
    const { index, pipeline, stillMatches } = aggregation;
    pipeline.feed.detachFindings();
    pipeline.meter.hold(CURSOR_BYTES + requestBytes * BYTES_PER_REQUEST_BYTE);
    const heapBytes = pipeline.meter.heldBytes;
    const bookmarks = new Bookmarks(index, pipeline.feed.docs, stillMatches, heapBytes);
    const cursor = { id: this.freshId(), aggregation, settings, bookmarks, heapBytes };
    this.byId.set(cursor.id, cursor);
    this.countByIndex.set(index, this.countOf(index) + 1);
    this.heapBytes += heapBytes;
    this.pause(cursor);
    reply.integer(cursor.id);
  }

  /** A `count` above 0 holds for later reads too. Returns false if the index has no such cursor. */
  read(reply: ReplyWriter, index: SearchIndex, id: number, count: number): boolean {
    const cursor = this.find(index, id);
    if (!cursor) return false;
    const { aggregation, settings } = cursor;
    const budget = new Budget(this.engine.clock, aggregation.request.options.timeoutMs);
    if (count > 0) settings.count = count;
    aggregation.pipeline.meter.renew(cursor.heapBytes + this.freeBytes, () => budget.check());
    reply.array(2);
    try {
      aggregation.write(reply, settings.count);
    } catch (error) {
      this.close(cursor);
      throw error;
    }
    if (aggregation.isDone) this.close(cursor);
    else this.pause(cursor);
    reply.integer(aggregation.isDone ? NO_CURSOR : id);
    return true;
  }

  delete(index: SearchIndex, id: number): boolean {
    const cursor = this.find(index, id);
    if (cursor) this.close(cursor);
    return cursor !== undefined;
  }

  /** Those of one index, or of all. */
  closeAll(index?: SearchIndex): void {
    for (const cursor of this.byId.values())
      if (!index || cursor.aggregation.index === index) this.close(cursor);
  }

  private find(index: SearchIndex, id: number): Cursor | undefined {
    const cursor = this.byId.get(id);
    return cursor?.aggregation.index === index ? cursor : undefined;
  }

  private freshId(): number {
    const id = 1 + this.engine.random.below(ID_BOUND);
    return this.byId.has(id) ? this.freshId() : id;
  }

  private pause(cursor: Cursor): void {
    const { clock, keyspace } = this.engine;
    const { feed, meter } = cursor.aggregation.pipeline;
    feed.pause(cursor.bookmarks);
    meter.pause();
    cursor.timer?.cancel();
    cursor.timer = clock.at(keyspace.now + cursor.settings.maxIdleMs, () => this.close(cursor));
  }

  private close({ id, aggregation: { index }, bookmarks, heapBytes, timer }: Cursor): void {
    timer?.cancel();
    bookmarks.free();
    this.byId.delete(id);
    this.heapBytes -= heapBytes;
    if (this.countOf(index) > 1) this.countByIndex.set(index, this.countOf(index) - 1);
    else this.countByIndex.delete(index);
  }
}
