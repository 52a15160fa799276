import type { Edit } from '../edits';
import type { Sample, Time } from '../time';
import type { Chunk } from './chunk';
import { type ChunkList, type Chunks, indexFor } from './chunks';

/** Inserts stretch a chunk, until it is this much over its series' size and is cut in two. */
const MAX_STRETCH = 1.2;

export function isOverstretched(chunk: Chunk, chunkSize: number): boolean {
  return chunk.size > chunkSize * MAX_STRETCH && chunk.count > 1;
}

/** The samples from one time through another give way to these, which are in that range and in order. */
export interface Replacement {
  readonly from: Time;
  readonly to: Time;
  readonly samples: readonly Sample[];
}

/**
 * A replacement that is ready to commit: the chunks at its two ends are written again, aside. Until then it can be
 * read as the chunks that it will leave, which is how compactions learn their new values before anything changes.
 */
export class Revision implements ChunkList, Edit {
  /** The chunks that go are from `start` up to, not including, `end`. */
  private start: number;
  private readonly end: number;
  private readonly fresh: Chunk[] = [];

  constructor(
    private readonly chunks: Chunks,
    private readonly chunkSize: number,
    replacement: Replacement,
  ) {
    this.start = indexFor(chunks, replacement.from);
    this.end = indexFor(chunks, replacement.to) + 1;
    try {
      this.rewrite(chunks.chunkAt(this.start), replacement);
      if (this.end - this.start > 1)
        this.rewrite(chunks.chunkAt(this.end - 1), { ...replacement, samples: [] });
      if (this.fresh.length === 0 && this.end === chunks.length) this.findLastChunk();
      if (this.length > chunks.length) chunks.reserve(this.length - chunks.length);
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  get length(): number {
    return this.chunks.length - (this.end - this.start) + this.fresh.length;
  }

  chunkAt(index: number): Chunk {
    const { chunks, start, fresh } = this;
    if (index < start) return chunks.chunkAt(index);
    return fresh[index - start] ?? chunks.chunkAt(index - start - fresh.length + this.end);
  }

  commit(): void {
    this.chunks.replace(this.start, this.end - this.start, this.fresh);
  }

  discard(): void {
    for (const { handle } of this.fresh) this.chunks.memory.free(handle);
  }

  private rewrite(old: Chunk, { from, to, samples }: Replacement): void {
    const splits = samples.length > 0 && isOverstretched(old, this.chunkSize);
    const maxCount = splits ? Math.ceil((old.count + samples.length) / 2) : Infinity;
    const firstMade = this.fresh.length;
    const addChunk = (): Chunk => this.add(this.chunks.createChunk(old.size, old.dataBytes));
    let target = old.count > 0 && old.firstTime < from ? addChunk() : undefined;
    const keep = ({ time, value }: Sample): void => {
      if (!target || target.count >= maxCount) target = addChunk();
      target.push(time, value);
    };

    const reader = target && !splits ? target.takeStartOf(old, from) : old.read();
    let hasSample = reader.next();
    for (; hasSample && reader.time < from; hasSample = reader.next()) keep(reader);
    samples.forEach(keep);
    for (; hasSample; hasSample = reader.next()) if (reader.time > to) keep(reader);

    for (const chunk of this.fresh.slice(firstMade)) {
      if (splits) chunk.tighten();
      chunk.trim();
    }
  }

  /** The last chunk has lost all its samples. The one before it takes its place, as a copy, since a fork may share it. */
  private findLastChunk(): void {
    const { chunks } = this;
    if (this.start === 0) this.add(chunks.createChunk(this.chunkSize));
    else this.add(chunks.open(chunks.memory.duplicate(chunks.chunkAt(--this.start).handle)));
  }

  private add(chunk: Chunk): Chunk {
    this.fresh.push(chunk);
    return chunk;
  }
}
