import { Slice } from '../../base/bytes/slice';
import { encodeRequests } from '../../resp/client';

/** The hex digits of a history's name, and of the mark that ends a snapshot of unknown length. */
export const ID_LENGTH = 40;
export const ID_PATTERN: RegExp = /^\w{40}$/;
/** Keeps a link alive where no command may be sent. */
export const KEEP_ALIVE: Buffer = Buffer.from('\n');

export const PING: Slice = Slice.of(encodeRequests([['PING']]));
export const GET_ACK: Slice = Slice.of(encodeRequests([['REPLCONF', 'GETACK', '*']]));
