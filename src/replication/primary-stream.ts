// Applies a primary's stream, for as long as one connection lasts.
//
// Bytes count as applied, and go on to this server's own replicas, only outside a transaction. So a link that
// breaks between MULTI and EXEC leaves an offset from which the whole transaction is sent again.

import { Block } from '../base/block';
import { ByteBuffer } from '../base/byte-buffer';
import { type Client, Hold, type Link } from '../engine/client';
import type { Engine } from '../engine/engine';
import { peerOf } from '../net/peer';
import { nextTurn } from '../persistence/pacing';
import type { Args } from '../resp/args';
import { RequestDecoder } from '../resp/decoder';
import type { Channel } from './channel';
import type { History } from './history';
import type { Replicas } from './replicas';
import { Reporter } from './reporter';

/** Clients get a turn after this much of the stream. */
const TURN_BYTES = 64 * 1024;
const MAX_IDLE_BUFFER_BYTES = 1024 * 1024;
const WARNING_INTERVAL_MS = 1000;

/** `engine.turn`, for a caller that must know when the work is done, or has failed. */
export function inTurn(engine: Engine, work: () => void): Promise<void> {
  return new Promise((resolve, reject) =>
    engine.turn(() => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    }),
  );
}

export class PrimaryStream implements Link {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly reporter: Reporter;
  private readonly client: Client;
  private readonly decoder = new RequestDecoder();
  private readonly input = new ByteBuffer();
  /** How much of `input` has been run or queued, and where in its block the last whole unit ends. */
  private handledBytes = 0;
  private unitEnd = 0;
  private wake: (() => void) | undefined = undefined;
  private warnedAt = -Infinity;

  constructor(
    private readonly engine: Engine,
    private readonly channel: Channel,
    private readonly history: History,
    private readonly replicas: Replicas,
  ) {
    ({
      address: this.address,
      localAddress: this.localAddress,
      isLocal: this.isLocal,
    } = peerOf(channel.socket));
    const db = engine.keyspace.database(history.databaseId);
    this.reporter = new Reporter(engine, history, this);
    this.client = engine.openClient('primary', this);
    this.client.db = db;
  }

  get inputBytes(): number {
    return this.input.length;
  }

  get outputBytes(): number {
    return this.channel.socket.writableLength;
  }

  /** Rejects when the link ends. */
  async run(): Promise<never> {
    const { engine, client } = this;
    this.reporter.send();
    for (let sinceTurn = 0; ; ) {
      const chunk = await this.channel.read();
      engine.stats.inputBytes += chunk.length;
      this.input.append(new Block(chunk), 0, chunk.length);
      await inTurn(engine, () => this.apply());
      while (client.holds !== 0) {
        if (client.isClosed) throw new Error('the connection was closed here');
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
        await inTurn(engine, () => this.apply());
      }
      sinceTurn += chunk.length;
      if (sinceTurn < TURN_BYTES) continue;
      sinceTurn = 0;
      await nextTurn(engine.clock);
    }
  }

  /** A primary takes no replies. */
  flush(): void {
    this.client.reply.release();
    if (this.client.holds & Hold.Closing) this.destroy();
  }

  send(chunks: readonly Buffer[], onSent: () => void): void {
    this.channel.socket.write(Buffer.concat(chunks), onSent);
  }

  resume(): void {
    this.wake?.();
  }

  destroy(): void {
    this.channel.socket.destroy();
    this.reporter.stop();
    this.engine.closeClient(this.client);
    this.resume();
  }

  private apply(): void {
    const { engine, client, input } = this;
    const { keyspace, dispatcher, stats } = engine;
    const errorsBefore = stats.errorReplies;
    let at = input.start + this.handledBytes;
    this.unitEnd = input.start;
    keyspace.replaying = keyspace.access.enabled = true;
    engine.outbox.serving = client;
    dispatcher.requested.toggle(this.noteUnitEnd, true);
    try {
      while (at < input.end && client.holds === 0) {
        const next = engine.pipeline.runBatch(client, this.decoder, input.block, at, input.end);
        if (next === at) break;
        at = next;
      }
    } finally {
      dispatcher.requested.toggle(this.noteUnitEnd, false);
      engine.outbox.serving = undefined;
      keyspace.replaying = false;
      this.handledBytes = at - this.unitEnd;
      this.commit(this.unitEnd - input.start);
    }
    if (stats.errorReplies > errorsBefore) this.warnOfFailure();
    client.lastActiveAt = keyspace.now;
    this.flush();
  }

  private commit(length: number): void {
    const { input } = this;
    if (length === 0) return;
    this.replicas.append(input.block, input.start, length);
    input.consume(length);
    input.trim(MAX_IDLE_BUFFER_BYTES);
  }

  private readonly noteUnitEnd = (client: Client, args: Args): void => {
    if (client.transaction) return;
    this.unitEnd = args.frameEnd;
    this.history.databaseId = client.db.id;
  };

  private warnOfFailure(): void {
    const { clock, log } = this.engine;
    const { block, length } = this.client.reply;
    // An error goes on to quote the command's arguments, which the log must not hold.
    const [, error] = /^-([A-Z]+ [^,\r]*)/m.exec(block.bytes.toString('latin1', 0, length)) ?? [];
    if (!error || clock.elapsedMs() - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = clock.elapsedMs();
    log.warn(`A command from the primary failed, so the data here may differ from its data: ${error}`);
  }
}
