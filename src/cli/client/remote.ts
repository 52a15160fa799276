import { once } from 'node:events';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import Parser from 'redis-parser';
import type { Reply } from './format';

/** A failure that ends the client, with a message for its user. */
export class ClientError extends Error {}

/** A connection to a server, in RESP2. */
export class Remote {
  private readonly replies: AsyncGenerator<Reply, undefined>;

  private constructor(private readonly socket: Socket) {
    this.replies = readReplies(socket);
    // The reader reports a lost connection, at the point where a reply is missing.
    socket.on('error', () => {});
  }

  static async open(address: NetConnectOpts, label: string): Promise<Remote> {
    const socket = connect(address);
    try {
      await once(socket, 'connect');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new ClientError(
        `Could not connect to ${label}: ${code === 'ECONNREFUSED' ? 'Connection refused' : code}`,
      );
    }
    return new Remote(socket);
  }

  /** The words are byte strings. */
  send(words: readonly string[]): void {
    const bulks = words.map((word) => `$${word.length}\r\n${word}\r\n`);
    this.socket.write(`*${words.length}\r\n${bulks.join('')}`, 'latin1');
  }

  /** Undefined once the connection has closed. */
  async next(): Promise<Reply | undefined> {
    return (await this.replies.next()).value;
  }

  close(): void {
    this.socket.destroy();
  }
}

async function* readReplies(socket: Socket): AsyncGenerator<Reply, undefined> {
  const replies: Reply[] = [];
  const parser = new Parser({
    returnBuffers: true,
    stringNumbers: true,
    returnReply: (reply) => replies.push(reply),
    returnError: (error) => replies.push(error),
    returnFatalError() {
      throw new ClientError('Error: the reply is not RESP2, which is all that this client reads');
    },
  });
  try {
    for await (const chunk of socket) {
      parser.execute(chunk);
      yield* replies.splice(0);
    }
  } catch (error) {
    if (error instanceof ClientError) throw error;
  }
}
