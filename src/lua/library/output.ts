import { LARGE_BYTES, type Machine } from '../machine';

const SCRATCH_BYTES = 4096;
/** Longer strings are joined, not copied byte by byte. */
const MAX_COPIED_BYTES = 64;

/** A string that is built in pieces, with the host's leave as it grows. */
export class Output {
  private readonly chunks: string[] = [];
  private chunkBytes = 0;
  private tail = '';

  constructor(private readonly machine: Machine) {}

  get length(): number {
    return this.chunkBytes + this.tail.length;
  }

  add(piece: string): void {
    this.tail += piece;
    if (this.tail.length >= LARGE_BYTES) this.seal();
  }

  toString(): string {
    this.machine.reserve(this.length);
    return this.chunks.length === 0 ? this.machine.adopt(this.tail) : [...this.chunks, this.tail].join('');
  }

  /** Reading a character makes V8 copy the pieces into one run, and let go of them. */
  private seal(): void {
    this.machine.reserve(this.length);
    this.tail.charCodeAt(0);
    this.chunks.push(this.tail);
    this.chunkBytes += this.tail.length;
    this.tail = '';
  }
}

/** The same for many tiny pieces. It is reused, so no Lua code may run before `clear`. */
export class ByteOutput {
  private readonly bytes = Buffer.allocUnsafe(SCRATCH_BYTES);
  private used = 0;
  private earlier: Output | undefined = undefined;

  constructor(private readonly machine: Machine) {}

  clear(): void {
    this.used = 0;
    this.earlier = undefined;
  }

  byte(byte: number): void {
    if (this.used === SCRATCH_BYTES) this.spill();
    this.bytes[this.used++] = byte;
  }

  add(piece: string): void {
    const { length } = piece;
    if (length > MAX_COPIED_BYTES || this.used + length > SCRATCH_BYTES) return this.spill().add(piece);
    const { bytes, used } = this;
    for (let i = 0; i < length; i++) bytes[used + i] = piece.charCodeAt(i);
    this.used += length;
  }

  /** Adds a short piece, unless it has a byte that is marked in `refused`. Says whether it did. */
  addUnless(piece: string, refused: Uint8Array): boolean {
    const { length } = piece;
    const { bytes, used } = this;
    if (length > MAX_COPIED_BYTES || used + length > SCRATCH_BYTES) return false;
    for (let i = 0; i < length; i++) {
      const byte = piece.charCodeAt(i);
      if (refused[byte] !== 0) return false;
      bytes[used + i] = byte;
    }
    this.used += length;
    return true;
  }

  toString(): string {
    if (this.earlier) return this.spill().toString();
    this.machine.reserve(this.used);
    return this.bytes.toString('latin1', 0, this.used);
  }

  private spill(): Output {
    this.earlier ??= new Output(this.machine);
    this.earlier.add(this.bytes.toString('latin1', 0, this.used));
    this.used = 0;
    return this.earlier;
  }
}
