// Where pages come from, and how their memory gets back to the operating system.
//
// `malloc` keeps most of what is freed between allocations that live on, but it maps anything of 32 MiB by itself
// and unmaps it when it is freed. So all but the first few pages are cut from arenas of that size. An arena is
// resident as far as it has ever been used, and goes back whole, once compaction has emptied it.

import { Block } from '../base/block';

const MIB = 1024 * 1024;
const ARENA_BYTES = 32 * MIB;
/** A server with less than this has no arena. */
const MAX_LOOSE_BYTES = 4 * MIB;
const CACHE_LINE_BYTES = 64;
/**
 * Address space that is kept untouched, and given up when an allocation fails. It makes room for one more arena,
 * so that the running command can finish, and for the process to go on.
 */
const BALLAST_BYTES = 128 * MIB;
/** V8 starts a collection when buffers have grown by about half of this. */
const COLLECTION_TRIGGER_BYTES = 128 * MIB;

interface Run {
  start: number;
  end: number;
}

export class Arena {
  /** How far it has ever been used. */
  touchedBytes = 0;
  /** It gives no new pages. */
  isDraining = false;
  private readonly bytes = Buffer.allocUnsafeSlow(ARENA_BYTES);
  /** In order, and never adjacent. */
  private readonly gaps: Run[] = [{ start: 0, end: ARENA_BYTES }];

  get isEmpty(): boolean {
    return this.gaps.length === 1 && this.gaps[0].end - this.gaps[0].start === ARENA_BYTES;
  }

  /** From the first gap that fits, which keeps the far end untouched. */
  take(length: number): Block | undefined {
    const at = this.gaps.findIndex(({ start, end }) => end - start >= length);
    if (at < 0) return undefined;
    const gap = this.gaps[at];
    const block = new Block(this.bytes.subarray(gap.start, gap.start + length));
    gap.start += aligned(length);
    this.touchedBytes = Math.max(this.touchedBytes, gap.start);
    if (gap.start === gap.end) this.gaps.splice(at, 1);
    return block;
  }

  give({ byteOffset, size }: Block): void {
    const { gaps } = this;
    const freed = { start: byteOffset, end: byteOffset + aligned(size) };
    let at = gaps.findLastIndex(({ start }) => start < freed.start) + 1;
    if (gaps[at]?.start === freed.end) freed.end = gaps.splice(at, 1)[0].end;
    if (gaps[at - 1]?.end === freed.start) freed.start = gaps.splice(--at, 1)[0].start;
    gaps.splice(at, 0, freed);
  }
}

export class PageSource {
  /** What is held of the system's memory: loose pages, and the touched part of each arena. */
  heldBytes = 0;
  /** By their buffers. */
  readonly arenas = new Map<ArrayBufferLike, Arena>();
  /** Let go of, but still resident until the garbage collector comes by. */
  private droppedBytes = 0;
  private ballast: Buffer | undefined;

  /** Undefined if the system has no more. */
  take(length: number): Block | undefined {
    try {
      const isLoose = length > ARENA_BYTES || this.heldBytes + length <= MAX_LOOSE_BYTES;
      return isLoose ? this.takeLoose(length) : this.takeFromArena(length);
    } catch {
      return undefined;
    }
  }

  /** For a page that `take` could not get. Undefined if the reserve is spent too. */
  takeFromReserve(length: number): Block | undefined {
    if (!this.ballast) return undefined;
    this.ballast = undefined;
    try {
      return this.takeFromNewArena(length);
    } catch {
      return undefined;
    }
  }

  /** Takes back the reserve if it was spent, and returns whether there is one. */
  restoreReserve(): boolean {
    this.ballast ??= tryAllocate(BALLAST_BYTES);
    return this.ballast !== undefined;
  }

  /** Whether the system would give this much more now. */
  couldTake(bytes: number): boolean {
    return tryAllocate(bytes + ARENA_BYTES) !== undefined;
  }

  give(block: Block): void {
    const arena = this.arenas.get(block.buffer);
    if (arena) arena.give(block);
    else this.drop(block.size);
  }

  /** Lets go of empty arenas, and returns whether enough is waiting to be worth a `requestCollection`. */
  trim(): boolean {
    for (const [buffer, arena] of this.arenas) {
      if (!arena.isEmpty) continue;
      this.arenas.delete(buffer);
      this.drop(arena.touchedBytes);
    }
    if (this.droppedBytes < MAX_LOOSE_BYTES) return false;
    this.droppedBytes = 0;
    return true;
  }

  private drop(bytes: number): void {
    this.heldBytes -= bytes;
    this.droppedBytes += bytes;
  }

  private takeLoose(length: number): Block {
    const block = Block.allocate(length);
    this.heldBytes += length;
    return block;
  }

  private takeFromArena(length: number): Block {
    for (const arena of this.arenas.values()) {
      const block = arena.isDraining ? undefined : this.cut(arena, length);
      if (block) return block;
    }
    this.ballast ??= Buffer.allocUnsafeSlow(BALLAST_BYTES);
    return this.takeFromNewArena(length);
  }

  private takeFromNewArena(length: number): Block {
    const arena = new Arena();
    const block = this.cut(arena, length) as Block;
    this.arenas.set(block.buffer, arena);
    return block;
  }

  private cut(arena: Arena, length: number): Block | undefined {
    const before = arena.touchedBytes;
    const block = arena.take(length);
    this.heldBytes += arena.touchedBytes - before;
    return block;
  }
}

/**
 * An idle process may not collect garbage for minutes. A large buffer that is never touched costs nothing, and
 * makes V8 start an incremental collection, with no flag and no long pause.
 */
export function requestCollection(): void {
  tryAllocate(COLLECTION_TRIGGER_BYTES);
}

/** V8 collects garbage before it gives up on an allocation. */
function tryAllocate(bytes: number): Buffer | undefined {
  try {
    return Buffer.allocUnsafeSlow(bytes);
  } catch {
    return undefined;
  }
}

function aligned(length: number): number {
  return Math.ceil(length / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}
