// A connection with no socket. Like a socket, it copies what it is given, delivers it later, and pushes back on a
// writer whose peer is not reading.

import { Duplex } from 'node:stream';
import { setImmediate } from '../base/time/real-time';

const MAX_UNREAD_BYTES = 256 * 1024;

type Callback = (error?: Error | null) => void;

class PipeEnd extends Duplex {
  peer: PipeEnd = this;
  /** On their way to the peer; null is the end of the stream. */
  private outgoing: (Buffer | null)[] = [];
  private outgoingBytes = 0;
  private stalledWrite: Callback | undefined;
  private hasEnded = false;

  constructor(
    private readonly later: (deliver: () => void) => void,
    allowHalfOpen: boolean,
  ) {
    super({ allowHalfOpen });
  }

  override _write(chunk: Buffer, _encoding: string, callback: Callback): void {
    if (chunk.length > 0) this.send(Buffer.from(chunk));
    if (this.outgoingBytes + this.peer.readableLength <= MAX_UNREAD_BYTES) callback();
    else this.stalledWrite = callback;
  }

  override _read(): void {
    const { peer } = this;
    if (peer.stalledWrite) peer.later(() => peer.resumeWriting());
  }

  override _final(callback: Callback): void {
    this.send(null);
    callback();
  }

  override _destroy(error: Error | null, callback: Callback): void {
    this.send(null);
    this._read();
    callback(error);
  }

  // Clients tune their sockets, and none of it applies here.
  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  private send(chunk: Buffer | null): void {
    if (this.hasEnded) return;
    this.hasEnded = chunk === null;
    this.outgoingBytes += chunk?.length ?? 0;
    if (this.outgoing.push(chunk) === 1) this.later(() => this.deliver());
  }

  private deliver(): void {
    const { outgoing, peer } = this;
    this.outgoing = [];
    this.outgoingBytes = 0;
    const isLast = outgoing.at(-1) === null;
    const chunks = (isLast ? outgoing.slice(0, -1) : outgoing) as Buffer[];
    if (peer.destroyed) return this.resumeWriting();
    if (chunks.length > 0) peer.push(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
    if (isLast) {
      peer.push(null);
      // A peer that is not reading still learns of the end, as with a socket.
      peer.read(0);
    }
    if (peer.readableLength <= MAX_UNREAD_BYTES) this.resumeWriting();
  }

  private resumeWriting(): void {
    const callback = this.stalledWrite;
    this.stalledWrite = undefined;
    callback?.();
  }
}

/** Requests wait for the event loop's next round, or a client that polls in a loop would starve every timer. */
export function createPipe(): { readonly clientEnd: Duplex; readonly serverEnd: Duplex } {
  const clientEnd = new PipeEnd(setImmediate, false);
  const serverEnd = new PipeEnd((deliver) => Promise.resolve().then(deliver), true);
  clientEnd.peer = serverEnd;
  serverEnd.peer = clientEnd;
  return { clientEnd, serverEnd };
}
