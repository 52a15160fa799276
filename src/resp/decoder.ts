import type { Block } from '../base/bytes/block';
import { splitWords } from '../base/bytes/quoting';
import { Slice } from '../base/bytes/slice';
import { INT32_MAX, parseInt64 } from '../base/numbers/int64';
import type { Args } from './args';

const STAR = 0x2a;
const DOLLAR = 0x24;
const CR = 0x0d;
const LF = 0x0a;
const ZERO = 0x30;
const CRLF_BYTES = 2;
/** Past this, a native search is quicker than a loop. */
const MAX_SHORT_LINE_BYTES = 16;
const MAX_SHORT_HEADER_BYTES = 7;
const LINE_BITS = 3;
const LINE_MASK = (1 << LINE_BITS) - 1;
const MAX_UNCHECKED_WORDS = 64 * 1024;
const MAX_LINE_BYTES = 64 * 1024;
const MAX_WORDS_BEFORE_AUTH = 10;
const MAX_BULK_BYTES_BEFORE_AUTH = 16 * 1024;
/** A web page can make a browser send these to a local port, with commands in the body. */
const HTTP_LINE = /^(?:\S+ \S+ HTTP\/\d(?:\.\d)?\r?$|post(?:\s|$)|host:)/i;

export const INCOMPLETE = -1;

/** The stream cannot be understood from here on. */
export class ProtocolError extends Error {}
/** The peer speaks HTTP, and gets no reply at all. */
export class HttpRequestError extends ProtocolError {}

/**
 * Decodes one connection's requests in place. It remembers how far an incomplete frame has been checked, so
 * that a frame arriving in many reads is walked twice in all, and it allocates nothing for a declared length.
 */
export class RequestDecoder {
  maxBulkBytes: number = INT32_MAX;
  /** Asked only about a request with very many words: each is an object on the JavaScript heap. */
  maxWords: () => number = () => INT32_MAX;
  /** Until then, only small frames are accepted. */
  authenticated = true;
  /** The incomplete frame declares at least this many bytes. */
  declaredBytes = 0;
  /** Of the incomplete frame: the bytes known to be sound, and the words still to come after them. */
  private checkedBytes = 0;
  private wordsMissing = 0;
  /** The second result of `readLength`. */
  private lineEnd = 0;

  /**
   * Fills `args` from the frame at `start` and returns where it ends, or INCOMPLETE; after that, the next call
   * must start at the same frame. A frame with no words leaves `args.count` at 0.
   */
  decode(block: Block, start: number, end: number, args: Args): number {
    if (block.getUint8(start) !== STAR) return this.decodeInline(block, start, end, args);
    if (this.checkedBytes > 0 && !this.isComplete(block, start, end)) return INCOMPLETE;

    const count = this.readLength(block, start, end);
    if (this.lineEnd === INCOMPLETE) return INCOMPLETE;
    if (count > MAX_WORDS_BEFORE_AUTH) this.checkManyWords(count);
    const { items } = args;
    let at = this.lineEnd;
    for (let i = 0; i < count; i++) {
      const header = shortHeaderAt(block, at, end, DOLLAR);
      let length = header >>> LINE_BITS;
      let wordStart = at + (header & LINE_MASK);
      if (header === 0 || wordStart + length + CRLF_BYTES > end) {
        length = this.readBulkLength(block, start, at, end);
        if (length === INCOMPLETE) return this.stopAt(at - start, count - i);
        wordStart = this.lineEnd;
      }
      if (i < items.length) items[i].point(block, wordStart, length);
      else items.push(new Slice(block, wordStart, length));
      at = wordStart + length + CRLF_BYTES;
    }
    args.count = count;
    args.frameBytes = at - start;
    return at;
  }

  /** For when the next call will start at an earlier frame than the incomplete one. */
  rewind(): void {
    this.checkedBytes = 0;
    this.declaredBytes = 0;
  }

  private stopAt(checkedBytes: number, wordsMissing: number): number {
    this.checkedBytes = checkedBytes;
    this.wordsMissing = wordsMissing;
    return INCOMPLETE;
  }

  private isComplete(block: Block, start: number, end: number): boolean {
    while (this.wordsMissing > 0) {
      const length = this.readBulkLength(block, start, start + this.checkedBytes, end);
      if (length === INCOMPLETE) return false;
      this.stopAt(this.lineEnd + length + CRLF_BYTES - start, this.wordsMissing - 1);
    }
    this.rewind();
    return true;
  }

  /** The length of the word at `at`, once all of it has arrived; its bytes start at `lineEnd`. */
  private readBulkLength(block: Block, frameStart: number, at: number, end: number): number {
    if (at >= end) return INCOMPLETE;
    const length =
      block.getUint8(at) === DOLLAR ? this.readLength(block, at, end) : this.refuse(block, at, end);
    if (this.lineEnd === INCOMPLETE) return INCOMPLETE;
    if (length > MAX_BULK_BYTES_BEFORE_AUTH) this.checkLongBulk(length);
    if (end - this.lineEnd - CRLF_BYTES >= length) return length;
    this.declaredBytes = this.lineEnd - frameStart + length + CRLF_BYTES;
    return INCOMPLETE;
  }

  private checkManyWords(count: number): void {
    if (!this.authenticated) throw new ProtocolError('unauthenticated multibulk length');
    if (count > MAX_UNCHECKED_WORDS && count > this.maxWords())
      throw new ProtocolError('invalid multibulk length');
  }

  private checkLongBulk(length: number): void {
    if (length > this.maxBulkBytes) throw new ProtocolError('invalid bulk length');
    if (!this.authenticated) throw new ProtocolError('unauthenticated bulk length');
  }

  /** Reads a line such as `*3` or `$16`, and sets `lineEnd`. */
  private readLength(block: Block, at: number, end: number): number {
    const header = shortHeaderAt(block, at, end, block.getUint8(at));
    if (header === 0) return this.readOtherLength(block, at, end);
    this.lineEnd = at + (header & LINE_MASK);
    return header >>> LINE_BITS;
  }

  private readOtherLength(block: Block, at: number, end: number): number {
    const isCount = block.getUint8(at) === STAR;
    if (!this.findLineEnd(block, at, end, isCount)) return 0;
    const value = parseInt64(new Slice(block, at + 1, this.lineEnd - CRLF_BYTES - at - 1));
    if (value === undefined || value > INT32_MAX || (value < 0 && !isCount)) {
      throw new ProtocolError(isCount ? 'invalid multibulk length' : 'invalid bulk length');
    }
    return Math.max(0, Number(value)) | 0;
  }

  /** Like Redis, waits for the whole line before it objects to the first byte. */
  private refuse(block: Block, at: number, end: number): number {
    if (!this.findLineEnd(block, at, end, false)) return 0;
    throw new ProtocolError(`expected '$', got '${String.fromCharCode(block.getUint8(at))}'`);
  }

  private findLineEnd(block: Block, at: number, end: number, isCount: boolean): boolean {
    const length = distanceToCr(block, at, end);
    if (length < 0 && end - at > MAX_LINE_BYTES) {
      throw new ProtocolError(isCount ? 'too big mbulk count string' : 'too big bulk count string');
    }
    const isWhole = length >= 0 && at + length + CRLF_BYTES <= end;
    this.lineEnd = isWhole ? at + length + CRLF_BYTES : INCOMPLETE;
    return isWhole;
  }

  private decodeInline(block: Block, start: number, end: number, args: Args): number {
    const length = block.bytes.subarray(start, end).indexOf(LF);
    if (length < 0) {
      if (end - start > MAX_LINE_BYTES) throw new ProtocolError('too big inline request');
      return INCOMPLETE;
    }
    const line = block.bytes.toString('latin1', start, start + length);
    if (HTTP_LINE.test(line)) throw new HttpRequestError('HTTP request');
    const words = splitWords(line);
    if (!words) throw new ProtocolError('unbalanced quotes in request');
    args.items = words.map((word) => Slice.of(word));
    args.count = words.length;
    args.frameBytes = length + 1;
    return start + length + 1;
  }
}

/**
 * A line such as `$16` with one to four digits, as nearly all have: its number above its own length in bytes.
 * 0 for any other line, and for one too close to the end to be read without a check.
 */
function shortHeaderAt(block: Block, at: number, end: number, marker: number): number {
  if (at + MAX_SHORT_HEADER_BYTES > end) return 0;
  const word = block.getInt32(at, true);
  let value = ((word >>> 8) & 0xff) - ZERO;
  if ((word & 0xff) !== marker || value < 1 || value > 9) return 0;
  let next = (word >>> 16) & 0xff;
  if (next === CR) return (value << LINE_BITS) | (2 + CRLF_BYTES);
  for (
    let digits = 2;
    digits + 1 + CRLF_BYTES <= MAX_SHORT_HEADER_BYTES && next >= ZERO && next <= ZERO + 9;
    digits++
  ) {
    value = value * 10 + next - ZERO;
    next = block.getUint8(at + 1 + digits);
    if (next === CR) return (value << LINE_BITS) | (1 + digits + CRLF_BYTES);
  }
  return 0;
}

/** -1 if there is none. */
function distanceToCr(block: Block, at: number, end: number): number {
  const limit = Math.min(end, at + MAX_SHORT_LINE_BYTES);
  for (let i = at; i < limit; i++) if (block.getUint8(i) === CR) return i - at;
  return block.bytes.subarray(at, end).indexOf(CR);
}
