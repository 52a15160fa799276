import { LARGE_BYTES, type Machine } from '../machine';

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
    return this.chunks.length === 0 ? this.tail : [...this.chunks, this.tail].join('');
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
