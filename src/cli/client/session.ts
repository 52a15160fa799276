import { once } from 'node:events';
import type { Reply, RespClient } from '../../resp/client';
import { formatRaw, formatReadable } from './format';
import { ClientError } from './options';
import { replyOrEnd } from './remote';

/** Commands whose reply is a text for people, and is printed as it is. */
const PROSE =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|latency (graph|doctor)|memory (doctor|malloc-stats))( |$)/;
const STREAMING = /^(monitor|[ps]?subscribe)( |$)/;

export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text, 'latin1')) await once(process.stdout, 'drain');
}

/** Runs commands and prints their replies. */
export class Session {
  private database = '0';
  private isInTransaction = false;

  constructor(
    private readonly remote: RespClient,
    private readonly label: string,
    private readonly isRaw: boolean,
  ) {}

  get prompt(): string {
    return `${this.label}${this.database === '0' ? '' : `[${this.database}]`}${this.isInTransaction ? '(TX)' : ''}> `;
  }

  /** Runs a command that the user did not type, and prints nothing. */
  async prepare(words: readonly string[]): Promise<Reply | undefined> {
    const reply = await this.call(words);
    if (reply instanceof Error) throw new ClientError(`${words[0]} failed: ${reply.message}`);
    return reply;
  }

  async listKeys(pattern: string, count: string): Promise<void> {
    let cursor = '0';
    do {
      const reply = await this.prepare(['SCAN', cursor, 'MATCH', pattern, 'COUNT', count]);
      const [next, keys] = reply as [Buffer, Buffer[]];
      await print(keys.map((key) => this.format(key)).join(''));
      cursor = String(next);
    } while (cursor !== '0');
  }

  /** Returns whether the reply was no error. A subscription or MONITOR prints until the connection ends. */
  async run(words: readonly string[]): Promise<boolean> {
    const name = words.slice(0, 2).join(' ').toLowerCase();
    const reply = await this.call(words);
    if (reply === undefined) return true;
    await print(PROSE.test(name) ? formatRaw(reply) : this.format(reply));
    if (reply instanceof Error) return false;
    while (STREAMING.test(name) && !this.isInTransaction) await print(this.format(await this.nextReply()));
    return true;
  }

  private format(reply: Reply): string {
    return this.isRaw ? `${formatRaw(reply)}\n` : formatReadable(reply);
  }

  /** A SHUTDOWN that succeeds has no reply. */
  private async call(words: readonly string[]): Promise<Reply | undefined> {
    const name = words[0].toLowerCase();
    this.remote.send([words.map((word) => Buffer.from(word, 'latin1'))]);
    const reply = await (name === 'shutdown' ? replyOrEnd(this.remote) : this.nextReply());
    if (['exec', 'discard', 'reset'].includes(name)) this.isInTransaction = false;
    if (reply instanceof Error || this.isInTransaction) return reply;
    if (name === 'multi') this.isInTransaction = true;
    if (name === 'select') this.database = words[1];
    if (name === 'reset') this.database = '0';
    return reply;
  }

  private async nextReply(): Promise<Reply> {
    const reply = await replyOrEnd(this.remote);
    if (reply === undefined) throw new ClientError('Error: Server closed the connection');
    return reply;
  }
}
