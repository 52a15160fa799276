/** What a client has said of itself with REPLCONF. */
export class Introduction {
  host: string | undefined = undefined;
  port = 0;
  /** Takes a snapshot that ends with a mark, in place of one that starts with its length. */
  takesEndMark = false;
  /** Takes a new name for the history in the answer to PSYNC. */
  takesNewId = false;
  wantsStream = true;
  wantsKeys = true;
  wantsFunctions = true;
  wantsCompression = true;
  isMayfly = false;
  valkeyVersion: string | undefined = undefined;
  /** Redis names no version, but some of what it asks for came with one. */
  leastRedisVersion = '7.2';
}
