import type { Slice } from '../../../base/bytes/slice';
import type { ReplyWriter } from '../../../resp/writer';
import type { ReadRequest } from './read-request';

/** Of a bulk string, besides its content and the digits of its length. */
const BULK_FRAME_BYTES = 5;
const PAIR_HEADER_BYTES = 4;

/**
 * The reply of XREAD or XREADGROUP, within the request's limits: each stream that has something, with its entries.
 * A map in RESP3, and pairs in RESP2. MAXSIZE counts all but the headers of the arrays that are still open.
 */
export class Results {
  streams = 0;
  private entries = 0;
  private entriesBefore = 0;
  private opened = 0;
  private streamOpened = 0;
  private firstEntryAt = 0;
  private start = 0;

  constructor(
    private readonly reply: ReplyWriter,
    private readonly request: ReadRequest,
  ) {}

  /** Whether an entry of this stream may follow. The first one always may. */
  hasRoomFor(key: Slice): boolean {
    const { reply, request, entries } = this;
    if (entries >= request.maxCount) return false;
    if (entries === 0 || request.maxBytes === Infinity) return true;
    const keyBytes = key.length + String(key.length).length + BULK_FRAME_BYTES;
    return (
      reply.length - this.start + keyBytes + (reply.protocol === 2 ? PAIR_HEADER_BYTES : 0) < request.maxBytes
    );
  }

  /** The stream's entries are written next. */
  openStream(key: Slice): void {
    const { reply } = this;
    if (this.streams++ === 0) {
      this.opened = reply.open();
      this.start = reply.length;
    }
    if (reply.protocol === 2) reply.array(2);
    reply.bulk(key);
    this.streamOpened = reply.open();
    this.firstEntryAt = reply.length;
    this.entriesBefore = this.entries;
  }

  /** Counts an entry that has been written, and returns whether another of its stream may follow. */
  addEntry(): boolean {
    const { reply, request } = this;
    const entries = ++this.entries;
    const bytes = reply.length - this.start - (this.firstEntryAt - this.streamOpened);
    return (
      entries - this.entriesBefore < request.limit && entries < request.maxCount && bytes < request.maxBytes
    );
  }

  closeStream(): void {
    this.reply.close(this.streamOpened, 'array', this.entries - this.entriesBefore);
  }

  close(): void {
    if (this.streams === 0) this.reply.nilArray();
    else this.reply.close(this.opened, this.reply.protocol === 2 ? 'array' : 'map', this.streams);
  }
}
