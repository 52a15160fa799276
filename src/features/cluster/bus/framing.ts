import { At, MalformedPacket, SIGNATURE } from './packet';

const EMPTY: Buffer = Buffer.alloc(0);
/** The signature and the length. */
const PREFIX_BYTES: number = At.Version;

/** Cuts a link's bytes into packets. It holds at most twice what has come of one, whatever length that one claims. */
export class Framing {
  private buffer = EMPTY;
  private start = 0;
  private end = 0;

  /** `limitFor` gives the most bytes that a packet may have, by its type and its sender's ID. */
  constructor(private readonly limitFor: (type: number, senderId: string) => number) {}

  get heldBytes(): number {
    return this.buffer.length;
  }

  /** It keeps the chunk, and never writes to it. */
  push(chunk: Buffer): void {
    const { buffer, start, end } = this;
    if (start === end) {
      this.hold(chunk, chunk.length);
      return;
    }
    if (end + chunk.length > buffer.length) {
      const larger = Buffer.allocUnsafe(end - start + Math.max(end - start, chunk.length));
      this.hold(larger, buffer.copy(larger, 0, start, end));
    }
    this.end += chunk.copy(this.buffer, this.end);
  }

  /** The next packet, if all of it has come. Throws a `MalformedPacket`. */
  next(): Buffer | undefined {
    const { buffer, start, end } = this;
    if (end - start < PREFIX_BYTES) return undefined;
    if (buffer.toString('latin1', start, start + At.Length) !== SIGNATURE)
      throw new MalformedPacket('it is not a packet of the cluster bus');
    const length = buffer.readUInt32BE(start + At.Length);
    if (length < At.Body) throw new MalformedPacket('it is shorter than a header');
    if (end - start < At.Slots) return undefined;
    const senderId = buffer.toString('latin1', start + At.Sender, start + At.Slots);
    if (length > this.limitFor(buffer.readUInt16BE(start + At.Type), senderId))
      throw new MalformedPacket(`it is too long, at ${length} bytes`);
    if (end - start < length) return undefined;
    this.start += length;
    if (this.start === end) this.hold(EMPTY, 0);
    return buffer.subarray(start, start + length);
  }

  private hold(buffer: Buffer, length: number): void {
    this.buffer = buffer;
    this.start = 0;
    this.end = length;
  }
}
