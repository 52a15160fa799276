// Requests that wait to be run, kept as bytes: a queue of millions must not fill the JavaScript heap.
//
// A request is its command's id, its count of words, and each word behind its length. It never spans two blocks.

import { Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { Args } from '../../resp/args';
import type { Command } from '../command';
import type { Registry } from '../commands/registry';
import type { Signature } from '../commands/signature';

const NUMBER_BYTES = 4;
const HEADER_BYTES = 2 * NUMBER_BYTES;
const MIN_BLOCK_BYTES = 2048;
const MAX_SHARED_BLOCK_BYTES = 1024 * 1024;

interface Chunk {
  readonly block: Block;
  end: number;
}

export class RequestQueue {
  length = 0;
  /** The memory that the requests take. */
  bytes = 0;
  private readonly chunks: Chunk[] = [{ block: EMPTY_BLOCK, end: 0 }];

  constructor(private readonly registry: Registry) {}

  /** Whether keeping it for the next user would hold little memory. */
  get isSmall(): boolean {
    return this.bytes <= MIN_BLOCK_BYTES;
  }

  add(command: Signature, args: Args): void {
    const bytes = HEADER_BYTES + args.count * NUMBER_BYTES + args.byteLength;
    const chunk = this.chunkWithRoom(bytes);
    const { block } = chunk;
    block.setInt32(chunk.end, command.id, true);
    block.setInt32(chunk.end + NUMBER_BYTES, args.count, true);
    for (let i = 0, at = chunk.end + HEADER_BYTES; i < args.count; i++) {
      const word = args.items[i];
      block.setInt32(at, word.length, true);
      word.copyTo(block, at + NUMBER_BYTES);
      at += NUMBER_BYTES + word.length;
    }
    chunk.end += bytes;
    this.bytes += bytes;
    this.length++;
  }

  clear(): void {
    // Setting a length is a slow call, even to the same.
    if (this.chunks.length > 1) this.chunks.length = 1;
    this.chunks[0].end = 0;
    this.length = 0;
    this.bytes = 0;
  }

  read(args: Args = new Args()): RequestReader {
    return new RequestReader(this.registry, this.chunks, args);
  }

  /** The test must not keep what it is given. */
  some(test: (request: RequestReader) => boolean): boolean {
    for (const request = this.read(); request.next(); ) if (test(request)) return true;
    return false;
  }

  private chunkWithRoom(bytes: number): Chunk {
    const { chunks } = this;
    const last = chunks[chunks.length - 1];
    if (last.end + bytes <= last.block.size) return last;
    if (last.end === 0) chunks.pop();
    const size = Math.max(bytes, MIN_BLOCK_BYTES, Math.min(this.bytes, MAX_SHARED_BLOCK_BYTES));
    chunks.push({ block: Block.allocate(size), end: 0 });
    return chunks[chunks.length - 1];
  }
}

/** Stands at one request at a time, in order. `args` is reused. */
export class RequestReader {
  /** Set by `next`. */
  command = undefined as unknown as Command;
  private chunk = 0;
  private at = 0;

  constructor(
    private readonly registry: Registry,
    private readonly chunks: readonly Chunk[],
    readonly args: Args,
  ) {}

  next(): boolean {
    if (this.at === this.chunks[this.chunk].end) {
      if (this.chunk === this.chunks.length - 1) return false;
      this.chunk++;
      this.at = 0;
    }
    const { block } = this.chunks[this.chunk];
    const { args } = this;
    this.command = this.registry.known[block.getInt32(this.at, true)];
    args.count = block.getInt32(this.at + NUMBER_BYTES, true);
    this.at += HEADER_BYTES;
    for (let i = 0; i < args.count; i++) {
      const length = block.getInt32(this.at, true);
      if (i === args.items.length) args.items.push(Slice.empty());
      args.items[i].point(block, this.at + NUMBER_BYTES, length);
      this.at += NUMBER_BYTES + length;
    }
    return true;
  }
}
