// Node allocates a Buffer for every read of an accepted socket, which costs a third of an unpipelined command.
// `net.Socket` can read into one buffer instead (`onread`), but `net.Server` has no way to ask for that. So the
// accepted socket's handle is moved into a new socket. This is the only use of Node's internals.

import { Socket, type SocketConstructorOpts } from 'node:net';

interface HasHandle {
  _handle: unknown;
}

/** `accepted` must come from a server with `pauseOnConnect`, and is used up. `buffer` is asked before each read. */
export function readInto(accepted: Socket, buffer: () => Buffer, onRead: (length: number) => void): Socket {
  const donor = accepted as unknown as HasHandle;
  const handle = donor._handle;
  donor._handle = null;
  accepted.destroy();
  const options = { handle, allowHalfOpen: true, onread: { buffer, callback: onRead } };
  return new Socket(options as SocketConstructorOpts);
}
