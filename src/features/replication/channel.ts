import type { Socket } from 'node:net';
import type { Address, NetworkOffer } from '../offers/network';
import type { Host } from './host';
import { encodeCommand } from './protocol';

const LF = 0x0a;
const MAX_LINE_BYTES = 16 * 1024;

/** An error reply from the primary. */
export class Refusal extends Error {}

/** A socket to a primary, read on demand: while nobody asks for more, the primary is held back. */
export class Channel {
  readonly socket: Socket;
  /** When bytes last came, in elapsed milliseconds. */
  heardAt: number;
  /** Whether it is the primary that is being waited for. */
  isListening = false;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer | undefined = undefined;

  constructor(
    private readonly engine: Host,
    network: NetworkOffer,
    address: Address,
  ) {
    const { config, clock } = engine;
    this.socket = network.connectAsPeer(address, config.get('tls-replication'));
    // The next read reports the error.
    this.socket.on('error', () => {});
    this.chunks = this.socket[Symbol.asyncIterator]();
    this.heardAt = clock.elapsedMs();
  }

  /** The next bytes. Rejects when there will be no more. */
  async read(): Promise<Buffer> {
    const { unread } = this;
    this.unread = undefined;
    if (unread) return unread;
    this.isListening = true;
    const { done, value } = await this.chunks.next();
    this.isListening = false;
    if (done) throw new Error('the primary closed the connection');
    this.heardAt = this.engine.clock.elapsedMs();
    return value;
  }

  /** At most `limit` of the next bytes. */
  async readUpTo(limit: number): Promise<Buffer> {
    const chunk = await this.read();
    if (chunk.length > limit) this.unread = chunk.subarray(limit);
    return chunk.subarray(0, limit);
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
    throw new Error('the primary sent a line that is too long');
  }

  /** Sends a command that is answered with a status. Rejects with a `Refusal` for an error. */
  async ask(...words: (string | number)[]): Promise<string> {
    this.socket.write(encodeCommand(...words));
    // One line at a time, since what follows the last reply is not RESP.
    const line = await this.readLine();
    const unexpected = new Error(`the answer to ${words[0]} is not that of a Redis server`);
    if (!/^[+-]/.test(line)) throw unexpected;
    return new Promise((resolve, reject) => {
      // Loaded here, to keep it out of the package's import time.
      const Parser: typeof import('redis-parser') = require('redis-parser');
      new Parser({
        returnReply: (reply) => resolve(String(reply)),
        returnError: ({ message }) => reject(new Refusal(`${words[0]} was refused: ${message}`)),
      }).execute(Buffer.from(`${line}\r\n`, 'latin1'));
      reject(unexpected);
    });
  }
}
