import { Slice } from '../../base/bytes/slice';

/** The hex digits of a history's name, and of the mark that ends a snapshot of unknown length. */
export const ID_LENGTH = 40;
/** Keeps a link alive where no command may be sent. */
export const KEEP_ALIVE: Buffer = Buffer.from('\n');

/** The words are Unicode text. */
export function encodeCommand(...words: (string | number)[]): Buffer {
  const bulks = words.map((word) => `$${Buffer.byteLength(String(word))}\r\n${word}\r\n`);
  return Buffer.from(`*${words.length}\r\n${bulks.join('')}`);
}

export const PING: Slice = Slice.of(encodeCommand('PING'));
export const GET_ACK: Slice = Slice.of(encodeCommand('REPLCONF', 'GETACK', '*'));
