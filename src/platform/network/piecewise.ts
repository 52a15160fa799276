import { Writable } from 'node:stream';

const PIECE_BYTES = 64 * 1024;

/** Hands a TLS socket a piece at a time: it encrypts a copy of all that it is given, and keeps that memory. */
export function piecewise(socket: Writable): Writable {
  const writePieces = (bytes: Buffer, done: (error?: Error | null) => void): void => {
    if (bytes.length <= PIECE_BYTES) return void socket.write(bytes, done);
    socket.write(bytes.subarray(0, PIECE_BYTES), (error) =>
      error ? done(error) : writePieces(bytes.subarray(PIECE_BYTES), done),
    );
  };
  const output = new Writable({ write: (bytes, _encoding, done) => writePieces(bytes, done) });
  return output.on('error', () => socket.destroy());
}
