// A shorter way through an accepted socket than Node's streams, which cost half of an unpipelined command: a Buffer
// for every read, and a request object and a tick for every write.
//
// `net.Socket` can read into one buffer (`onread`), but `net.Server` has no way to ask for that, so the accepted
// socket's handle is moved into a new socket. This is the only use of Node's internals.

import { writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';

interface HasHandle {
  /** `fd` is negative on Windows, where a socket is not a file. */
  _handle: { readonly fd: number } | null;
}

export class DirectSocket {
  readonly stream: Socket;
  private readonly descriptor: number;

  /** `accepted` must come from a server with `pauseOnConnect`, and is used up. `buffer` is asked before each read. */
  constructor(accepted: Socket, buffer: () => Buffer, onRead: (length: number) => void) {
    const donor = accepted as unknown as HasHandle;
    const handle = donor._handle;
    donor._handle = null;
    accepted.destroy();
    const options = { handle, allowHalfOpen: true, onread: { buffer, callback: onRead } };
    this.stream = new Socket(options as SocketConstructorOpts);
    this.descriptor = handle?.fd ?? -1;
  }

  /** Returns how many bytes the kernel took without waiting. The rest must go through the stream. */
  writeAtOnce(bytes: Buffer, length: number): number {
    const { stream, descriptor } = this;
    // The descriptor of a destroyed socket may be another's by now.
    if (descriptor < 0 || stream.destroyed || stream.writableLength > 0) return 0;
    try {
      return writeSync(descriptor, bytes, 0, length);
    } catch {
      // The socket is full or broken, and its stream deals with either.
      return 0;
    }
  }
}
