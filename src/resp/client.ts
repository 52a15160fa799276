// The asking end of a connection, in RESP2: for MIGRATE, a replica's link to its primary, and `mayflydb cli`.

import type { Duplex } from 'node:stream';
import type Parser from 'redis-parser';

const LF = 0x0a;
const CRLF = Buffer.from('\r\n');
const MAX_LINE_BYTES = 16 * 1024;

/** A string is Unicode text. */
export type Request = readonly (Buffer | string | number | bigint)[];

/** As redis-parser gives it: a status is bytes too, and a string is an integer's digits. */
export type Reply = Buffer | string | Error | null | Reply[];

/** The peer has sent what no Redis server would. */
export class BadReply extends Error {}

export function encodeRequests(requests: readonly Request[]): Buffer {
  const parts: Buffer[] = [];
  for (const words of requests) {
    parts.push(Buffer.from(`*${words.length}\r\n`));
    for (const word of words) {
      const bytes = typeof word === 'object' ? word : Buffer.from(String(word));
      parts.push(Buffer.from(`$${bytes.length}\r\n`), bytes, CRLF);
    }
  }
  return Buffer.concat(parts);
}

/** Reads on demand: while nobody asks for more, the peer is held back. Every read rejects once the connection ends. */
export class RespClient {
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer | undefined = undefined;
  private parser: Parser | undefined = undefined;
  /** Those of the last chunk that nobody has asked for yet, the next one last. */
  private replies: Reply[] = [];
  private isGarbled = false;

  /** `peer` is what errors call the other end. The socket need not be connected yet. */
  constructor(
    readonly socket: Duplex,
    private readonly peer: string,
  ) {
    // The next read reports the error.
    socket.on('error', () => {});
    this.chunks = socket[Symbol.asyncIterator]();
  }

  /** Whether it is open, and holds nothing that a new request could take for its reply. */
  get isIdle(): boolean {
    const { socket } = this;
    return (
      socket.writable &&
      socket.readableLength === 0 &&
      !this.unread &&
      this.replies.length === 0 &&
      !this.isGarbled
    );
  }

  send(requests: readonly Request[]): void {
    this.socket.write(encodeRequests(requests));
  }

  /** The next reply. It may take in what follows that, which then only this method can give. */
  async readReply(maxBytes = Infinity): Promise<Reply> {
    for (let bytes = 0; this.replies.length === 0; ) {
      if (this.isGarbled) throw new BadReply(`${this.peer} sent a reply that is not RESP2`);
      if (bytes > maxBytes) throw new BadReply(`${this.peer} sent a reply that is too long`);
      const chunk = await this.read();
      bytes += chunk.length;
      this.parse(chunk);
    }
    return this.replies.pop() as Reply;
  }

  /** A reply that must be a status or an error, as Unicode text. What follows it need not be RESP. */
  async readStatus(): Promise<string | Error> {
    const line = await this.readLine();
    if (!/^[+-]/.test(line)) throw new BadReply(`the answer of ${this.peer} is not that of a Redis server`);
    const text = Buffer.from(line.slice(1), 'latin1').toString();
    return line[0] === '+' ? text : new Error(text);
  }

  /** The next line that is not empty, as a byte string without its end. */
  async readLine(): Promise<string> {
    for (let line = ''; line.length <= MAX_LINE_BYTES; ) {
      const chunk = await this.read();
      const length = chunk.indexOf(LF) + 1 || chunk.length;
      if (length < chunk.length) this.unread = chunk.subarray(length);
      line = (line + chunk.toString('latin1', 0, length)).trimStart();
      if (line.endsWith('\n')) return line.trimEnd();
    }
    throw new BadReply(`${this.peer} sent a line that is too long`);
  }

  /** The next bytes, up to a limit. */
  async read(limit = Infinity): Promise<Buffer> {
    const chunk = this.unread ?? (await this.receive());
    this.unread = chunk.length > limit ? chunk.subarray(limit) : undefined;
    return chunk.subarray(0, limit);
  }

  close(): void {
    this.socket.destroy();
  }

  protected async receive(): Promise<Buffer> {
    const { done, value } = await this.chunks.next();
    if (done) throw new Error(`${this.peer} closed the connection`);
    return value;
  }

  private parse(chunk: Buffer): void {
    // Required here, to keep it out of the package's import time.
    this.parser ??= new (require('redis-parser') as typeof Parser)({
      returnBuffers: true,
      stringNumbers: true,
      returnReply: (reply) => this.replies.push(reply),
      returnError: (error) => this.replies.push(error),
      returnFatalError(error) {
        throw error;
      },
    });
    try {
      this.parser.execute(chunk);
    } catch {
      this.isGarbled = true;
    }
    this.replies.reverse();
  }
}
