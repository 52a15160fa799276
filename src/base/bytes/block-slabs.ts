// Memory for a burst of blocks, such that it goes back to the operating system afterwards.
//
// `malloc` keeps what is freed below an allocation that lives on, but maps anything of 32 MiB by itself. So blocks
// are cut from slabs of that size. Only its blocks keep a slab alive: one that is never given back is no leak.

import { Block } from './block';

const SLAB_BYTES = 32 * 1024 * 1024;
/** A slab counts as idle once a whole period between two calls of `age` has passed it by. */
const IDLE_AGE = 2;

class Slab {
  readonly memory: WeakRef<ArrayBufferLike>;
  /** The calls of `age` since a block last came or went. */
  age = 0;
  /** Nothing past this was ever in use, or is resident. */
  touchedBytes = 0;
  private readonly size: number;
  private readonly freeOffsets: number[] = [];

  constructor(
    memory: ArrayBufferLike,
    readonly blockBytes: number,
  ) {
    this.memory = new WeakRef(memory);
    this.size = memory.byteLength;
  }

  get isEmpty(): boolean {
    return this.freeOffsets.length * this.blockBytes === this.touchedBytes;
  }

  /** Undefined if it is full, or has been collected. */
  take(): Block | undefined {
    const { freeOffsets, blockBytes } = this;
    const hasRoom = freeOffsets.length > 0 || this.touchedBytes + blockBytes <= this.size;
    const memory = hasRoom ? this.memory.deref() : undefined;
    if (!memory) return undefined;
    const offset = freeOffsets.pop() ?? this.touchedBytes;
    this.touchedBytes = Math.max(this.touchedBytes, offset + blockBytes);
    this.age = 0;
    return new Block(Buffer.from(memory, offset, blockBytes));
  }

  give(block: Block): void {
    this.freeOffsets.push(block.byteOffset);
    this.age = 0;
  }
}

export class BlockSlabs {
  private slabs: Slab[] = [];
  private readonly byMemory = new WeakMap<ArrayBufferLike, Slab>();

  /** Undefined if the system has no room for another slab, though it may have for the block alone. */
  take(minBytes: number): Block | undefined {
    const blockBytes = minBytes > SLAB_BYTES ? minBytes : 2 ** Math.ceil(Math.log2(minBytes));
    for (const slab of this.slabs) {
      const block = slab.blockBytes === blockBytes && slab.take();
      if (block) return block;
    }
    try {
      return this.addSlab(blockBytes).take();
    } catch {
      return undefined;
    }
  }

  /** A block from elsewhere is left to the garbage collector. */
  give(block: Block): void {
    this.byMemory.get(block.buffer)?.give(block);
  }

  /** Returns the resident bytes of the empty slabs that have just become idle, which a collection would free. */
  age(): number {
    let idleBytes = 0;
    for (const slab of this.slabs) {
      if (++slab.age === IDLE_AGE && slab.isEmpty) idleBytes += slab.touchedBytes;
    }
    return idleBytes;
  }

  private addSlab(blockBytes: number): Slab {
    const { buffer } = Buffer.allocUnsafeSlow(Math.max(blockBytes, SLAB_BYTES));
    const slab = new Slab(buffer, blockBytes);
    this.byMemory.set(buffer, slab);
    this.slabs = [...this.slabs.filter(({ memory }) => memory.deref()), slab];
    return slab;
  }
}
