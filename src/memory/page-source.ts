// Where pages come from, and how their memory gets back to the operating system.
//
// `malloc` keeps most of what is freed between allocations that live on, but it maps anything of 32 MiB by itself
// and unmaps it when it is freed. So arenas are that large, but for the first few, which keep a small server small.
// There are few of them, so their views stay in the CPU's cache: a view for each page costs a miss for each key.

import { type Block, EMPTY_BLOCK } from '../base/bytes/block';
import { Arena, GRANULE_BYTES } from './arena';
import { ARENA_BYTES, MAX_ARENAS } from './handle';

const MIB = 1024 * 1024;
const FIRST_ARENA_BYTES = 128 * 1024;
/** Each small arena is this many times all before it. */
const SMALL_ARENA_GROWTH = 3;
const MAX_SMALL_ARENAS_BYTES = 4 * MIB;
/**
 * Address space that is kept untouched, and given up when an allocation fails. It makes room for one more arena,
 * so that the running command can finish, and for the process to go on.
 */
const BALLAST_BYTES = 128 * MIB;
/** V8 starts a collection when buffers have grown by about half of this. */
const COLLECTION_TRIGGER_BYTES = 128 * MIB;
/** It may start none, or be past marking already; and a view that was left behind may keep an arena for good. */
const MAX_COLLECTION_REQUESTS = 6;
const NO_WORDS = new Int32Array(0);

export interface Extent {
  readonly arena: Arena;
  readonly offset: number;
  readonly length: number;
}

export class PageSource {
  /** What is held of the system's memory: the touched part of each arena. */
  heldBytes = 0;
  /** The oldest first. */
  readonly arenas = new Set<Arena>();
  /** By arena number. */
  readonly blocks: Block[] = [];
  readonly wordViews: Int32Array[] = [];
  private readonly freeIds: number[] = [];
  /** Let go of, but still resident until the garbage collector comes by. */
  private droppedBytes = 0;
  private readonly dropped = new FinalizationRegistry<number>((bytes) => {
    this.droppedBytes -= bytes;
  });
  private requestsLeft = 0;
  private ballast: Buffer | undefined = undefined;

  /** About how much more handles can address. */
  get addressableBytes(): number {
    let bytes = (MAX_ARENAS - this.arenas.size) * ARENA_BYTES;
    for (const { size, takenBytes } of this.arenas) bytes += size - takenBytes;
    return bytes;
  }

  /** `length` is in whole granules. Undefined if the system has no more. */
  take(length: number): Extent | undefined {
    for (const arena of this.arenas) {
      const fits = !arena.isDraining && arena.size - arena.takenBytes >= length;
      const extent = fits ? this.cut(arena, length) : undefined;
      if (extent) return extent;
    }
    const size = this.nextArenaSize(length);
    return size < ARENA_BYTES || this.restoreReserve() ? this.takeFromNewArena(size, length) : undefined;
  }

  /** For a page that `take` could not get. Undefined if the reserve is spent too. */
  takeFromReserve(length: number): Extent | undefined {
    if (!this.ballast) return undefined;
    this.ballast = undefined;
    return this.takeFromNewArena(ARENA_BYTES, length);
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

  give({ arena, offset, length }: Extent): void {
    arena.give(offset, length);
    // Handles reach only the start of an arena that was made for one huge slot.
    if (arena.size > ARENA_BYTES) this.drop(arena);
  }

  /** Lets go of empty arenas, and returns whether enough is still resident to be worth a `requestCollection`. */
  trim(): boolean {
    for (const arena of this.arenas) if (arena.takenBytes === 0 && arena.id !== 0) this.drop(arena);
    if (this.droppedBytes < MAX_SMALL_ARENAS_BYTES || this.requestsLeft === 0) return false;
    this.requestsLeft--;
    return true;
  }

  private nextArenaSize(length: number): number {
    let total = 0;
    for (const { size, isDraining } of this.arenas) if (!isDraining) total += size;
    const small = Math.max(FIRST_ARENA_BYTES, total * SMALL_ARENA_GROWTH, length + GRANULE_BYTES);
    return total + small <= MAX_SMALL_ARENAS_BYTES ? small : Math.max(ARENA_BYTES, length);
  }

  private takeFromNewArena(size: number, length: number): Extent | undefined {
    // The first arena stays for good, so it must be a small one.
    if (this.blocks.length === 0 && size >= ARENA_BYTES) this.addArena(FIRST_ARENA_BYTES);
    const arena = this.addArena(size);
    return arena && this.cut(arena, length);
  }

  private addArena(size: number): Arena | undefined {
    const id = this.freeIds.at(-1) ?? this.blocks.length;
    const arena = id < MAX_ARENAS ? attempt(() => new Arena(id, size)) : undefined;
    if (!arena) return undefined;
    this.freeIds.pop();
    this.arenas.add(arena);
    this.blocks[id] = arena.block;
    this.wordViews[id] = new Int32Array(arena.block.buffer);
    return arena;
  }

  private cut(arena: Arena, length: number): Extent | undefined {
    const before = arena.touchedBytes;
    const offset = arena.take(length);
    this.heldBytes += arena.touchedBytes - before;
    return offset === undefined ? undefined : { arena, offset, length };
  }

  private drop(arena: Arena): void {
    this.arenas.delete(arena);
    this.blocks[arena.id] = EMPTY_BLOCK;
    this.wordViews[arena.id] = NO_WORDS;
    this.freeIds.push(arena.id);
    this.heldBytes -= arena.touchedBytes;
    this.droppedBytes += arena.touchedBytes;
    this.dropped.register(arena.block.buffer, arena.touchedBytes);
    this.requestsLeft = MAX_COLLECTION_REQUESTS;
  }
}

/**
 * An idle process may not collect garbage for minutes. A large buffer that is never touched costs nothing, and
 * makes V8 start an incremental collection, with no flag and no long pause.
 */
export function requestCollection(): void {
  tryAllocate(COLLECTION_TRIGGER_BYTES);
}

function tryAllocate(bytes: number): Buffer | undefined {
  return attempt(() => Buffer.allocUnsafeSlow(bytes));
}

/** V8 collects garbage before it gives up on an allocation. */
function attempt<Made>(allocate: () => Made): Made | undefined {
  try {
    return allocate();
  } catch {
    return undefined;
  }
}
