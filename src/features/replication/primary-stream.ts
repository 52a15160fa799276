// Applies a primary's stream, for as long as one connection lasts.
//
// Bytes count as applied, and go on to this server's own replicas, only outside a transaction. So a link that
// breaks between MULTI and EXEC leaves an offset from which the whole transaction is sent again.
//
// Every command of the stream has succeeded on the primary. One that fails here means that the data differs, so
// nothing after it is applied or reported, and the history is forgotten: only a snapshot can mend it.

import { Block } from '../../base/bytes/block';
import { ByteBuffer } from '../../base/bytes/byte-buffer';
import { nextTurn } from '../../base/time/slices';
import { type Client, Hold } from '../../engine/client';
import type { Link } from '../../engine/clients/link';
import { inTurn } from '../../engine/shared/turns';
import type { Args } from '../../resp/args';
import type { Channel } from '../../resp/channel';
import { RequestDecoder } from '../../resp/decoder';
import { Marker } from '../../resp/writer';
import type { History } from './history';
import type { Host, Offers } from './host';
import { PagedBytes } from './paged-bytes';
import type { Replicas } from './replicas';
import { Reporter } from './reporter';

/** Clients get a turn after this much of the stream. */
const TURN_BYTES = 64 * 1024;
const MAX_IDLE_BUFFER_BYTES = 1024 * 1024;
const COMMIT_STEP_BYTES = 16 * 1024 * 1024;
const MAX_SHOWN_ERROR_BYTES = 200;

/** A command of the primary's has failed. */
export class Divergence extends Error {}

export class PrimaryStream implements Link {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly reporter: Reporter;
  private readonly client: Client;
  private readonly decoder = new RequestDecoder();
  private readonly input = new ByteBuffer();
  /** Where in the input's block the last whole unit ends. */
  private unitEnd = 0;
  /** From `queuedFrom` on, the part of an open transaction that earlier reads brought. It may be of any size. */
  private readonly queued = new PagedBytes();
  private queuedFrom = 0;
  private failure: string | undefined = undefined;
  private wake: (() => void) | undefined = undefined;

  constructor(
    private readonly engine: Host,
    { network, persistence }: Offers,
    private readonly channel: Channel,
    private readonly history: History,
    private readonly replicas: Replicas,
  ) {
    ({
      address: this.address,
      localAddress: this.localAddress,
      isLocal: this.isLocal,
    } = network.peerOf(channel.socket));
    const db = engine.keyspace.database(history.databaseId);
    this.reporter = new Reporter(persistence.log, history, this);
    this.client = engine.openClient('primary', this);
    this.client.db = db;
  }

  get inputBytes(): number {
    return this.input.length + this.queued.end - this.queuedFrom;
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
      this.replicas.counts.total_net_repl_input_bytes += chunk.length;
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
    let at = input.start;
    this.unitEnd = at;
    this.setApplying(true);
    try {
      while (at < input.end && client.holds === 0) {
        const next = engine.pipeline.runBatch(client, this.decoder, input.block, at, input.end);
        if (next === at) break;
        at = next;
      }
    } finally {
      this.setApplying(false);
      this.commit(at);
    }
    if (this.failure !== undefined) this.diverge(this.failure);
    client.lastActiveAt = engine.keyspace.now;
    this.flush();
  }

  private setApplying(on: boolean): void {
    const { keyspace, dispatcher, outbox } = this.engine;
    keyspace.replaying = on;
    if (on) keyspace.access.enabled = true;
    outbox.serving = on ? this.client : undefined;
    dispatcher.calling.toggle(this.takeReply, on);
    dispatcher.requested.toggle(this.noteUnitEnd, on);
  }

  /** Counts the whole units, and sets aside what has been queued after them. */
  private commit(handledEnd: number): void {
    const { input, unitEnd } = this;
    if (unitEnd > input.start) {
      this.commitQueued();
      this.replicas.append(input.block, input.start, unitEnd - input.start);
    }
    this.queued.append(input.block, unitEnd, handledEnd - unitEnd);
    input.consume(handledEnd - input.start);
    input.trim(MAX_IDLE_BUFFER_BYTES);
  }

  /** A part at a time, so that a huge transaction is not held twice. */
  private commitQueued(): void {
    const { queued } = this;
    while (this.queuedFrom < queued.end) {
      const to = Math.min(queued.end, this.queuedFrom + COMMIT_STEP_BYTES);
      for (const view of queued.views(this.queuedFrom, to))
        this.replicas.append(new Block(view), 0, view.length);
      this.queuedFrom = to;
      queued.dropBefore(to);
    }
  }

  private readonly noteUnitEnd = (client: Client, args: Args): void => {
    this.takeReply(client);
    if (client.transaction || this.failure !== undefined) return;
    this.unitEnd = args.frameEnd;
    this.history.databaseId = client.db.id;
  };

  /** After each command, those inside EXEC too, so that replies never pile up. */
  private readonly takeReply = (client: Client): void => {
    const { block, length } = client.reply;
    if (client !== this.client || length === 0) return;
    if (block.getUint8(0) === Marker.Error) {
      // An error goes on to quote the command's arguments, which the server's log must not hold.
      this.failure ??= block.bytes
        .toString('latin1', 1, Math.min(length, MAX_SHOWN_ERROR_BYTES))
        .split(/[,\r]/)[0];
      client.hold(Hold.Closing);
    }
    client.reply.truncate(0);
  };

  private diverge(error: string): never {
    this.history.forget();
    this.replicas.dropAll('the data here differs from that of the primary');
    throw new Divergence(`one of its commands failed here, so a full sync is needed: ${error}`);
  }
}
