// Moves bytes between one stream and its client.
//
// Input runs straight from the read buffer; only an incomplete frame, or what a held client cannot run yet, is
// copied. A peer that does not read its replies stops being served, but is still read from for a long while:
// many clients send a whole pipeline before they read anything, and would otherwise deadlock.

import type { Socket } from 'node:net';
import type { Duplex, Writable } from 'node:stream';
import { Block } from '../../base/bytes/block';
import type { Timer } from '../../base/time/clock';
import { type Client, Hold } from '../../engine/client';
import type { Link } from '../../engine/clients/link';
import { Flag } from '../../engine/command';
import type { Peer } from '../../features/offers/network';
import { HttpRequestError, ProtocolError, RequestDecoder } from '../../resp/decoder';
import { DirectSocket } from './direct-socket';
import type { Host } from './host';
import { Inbox } from './inbox';
import type { Intake, Reader } from './intake';
import type { Limits } from './limits';

/** With this much unsent, a client's commands wait. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;
/** A backlog is queued in pieces, since one block that kept doubling would take twice the memory. */
const BACKLOG_PIECE_BYTES = 192 * 1024;
/** Past this it does grow as one reply, whose largest size ends even a client that has no limit. */
const MAX_PIECES_BYTES = 256 * 1024 * 1024;
/** With this much waiting behind unsent replies, its socket is no longer read. */
const MAX_STALLED_INPUT_BYTES = 256 * 1024 * 1024;
/** With this much waiting only for its turn, the peer is sending faster than it is served, and must wait. */
const MAX_QUEUED_INPUT_BYTES = 512 * 1024;
/** Other clients get their turn after this many batches. */
const TURN_BATCHES = 16;

/** What all connections of a server have in common. */
export interface Shared {
  readonly engine: Host;
  readonly limits: Limits;
  readonly intake: Intake;
}

export class Connection implements Link, Reader {
  readonly client: Client;
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly isSecure: boolean;

  private readonly engine: Host;
  private readonly limits: Limits;
  private readonly decoder = new RequestDecoder();
  private readonly pending: Inbox;
  private nextTurn: Timer | undefined = undefined;
  private unfinishedWrites = 0;
  private isPaused = false;
  private hasInputEnded = false;

  /** The stream must be done with a chunk's bytes by the time it calls back, as sockets are. */
  private constructor(
    { engine, limits, intake }: Shared,
    private readonly stream: Duplex,
    peer: Peer,
    private readonly output: Writable,
    private readonly direct?: DirectSocket,
  ) {
    this.engine = engine;
    this.limits = limits;
    this.address = peer.address;
    this.localAddress = peer.localAddress;
    this.isLocal = peer.isLocal;
    this.isSecure = peer.isSecure ?? false;
    this.decoder.maxWords = engine.allowance.maxWords;
    this.pending = new Inbox(engine.blocks, this.decoder);

    // What the peer sent before it left still runs.
    for (const event of ['error', 'close', 'end']) stream.on(event, intake.serve);
    stream.on('error', () => this.destroy());
    stream.on('close', () => this.closed());
    stream.on('end', () => this.endInput());
    engine.stats.connections++;
    engine.keyspace.tick();
    this.client = engine.openClient('normal', this);
  }

  /** `output` must lead to the stream. */
  static fromStream(shared: Shared, stream: Duplex, peer: Peer, output: Writable = stream): Connection {
    const connection = new Connection(shared, stream, peer, output);
    stream.on('data', (chunk: Buffer) => shared.intake.take(connection, new Block(chunk), chunk.length));
    return connection;
  }

  /** `readBlock` is where all sockets read to. */
  static fromSocket(shared: Shared, accepted: Socket, peer: Peer, readBlock: Block): void {
    let connection: Connection | undefined;
    const socket = new DirectSocket(
      accepted,
      () => connection?.spaceForRead() ?? readBlock.bytes,
      (length) => connection && shared.intake.take(connection, readBlock, length),
    );
    connection = new Connection(shared, socket.stream, peer, socket.stream, socket);
  }

  get inputBytes(): number {
    return this.pending.length;
  }

  get outputBytes(): number {
    return this.output.writableLength;
  }

  resume(): void {
    if (this.pending.length > 0 || this.hasInputEnded) this.takeAnotherTurn();
  }

  flush(): void {
    const { client, output } = this;
    const { reply } = client;
    if (client.isClosed) return reply.release();
    if (this.limits.enforceOutput(client, reply.length + output.writableLength)) return;
    if (this.unfinishedWrites > 0) return this.addToBacklog();
    if (reply.length > 0) this.write();
    else reply.release();
    if (this.unfinishedWrites === 0 && client.holds & Hold.Closing) this.destroy();
  }

  send(chunks: readonly Buffer[], onSent: () => void): void {
    const { output, engine } = this;
    engine.stats.writes++;
    output.cork();
    for (const [i, chunk] of chunks.entries()) {
      engine.stats.outputBytes += chunk.length;
      this.client.sentBytes += chunk.length;
      output.write(chunk, i === chunks.length - 1 ? onSent : undefined);
    }
    output.uncork();
  }

  destroy(): void {
    this.nextTurn?.cancel();
    this.stream.destroy();
    this.engine.closeClient(this.client);
  }

  /** A command of its own may have ended the connection, so its buffers were in use until now. */
  private closed(): void {
    const { engine, client } = this;
    this.destroy();
    const release = (): void => {
      this.pending.discard();
      client.reply.release();
    };
    if (client === engine.suspension.client) engine.turn(release);
    else release();
  }

  private spaceForRead(): Buffer | undefined {
    const awaitsRestOfFrame = this.client.holds === 0 && !this.nextTurn;
    return awaitsRestOfFrame ? this.pending.lend() : undefined;
  }

  /** The bytes are in the block, unless the inbox lent space for them. */
  receive(block: Block, start: number, end: number): void {
    const length = end - start;
    const { client, pending, engine } = this;
    engine.stats.reads++;
    engine.stats.inputBytes += length;
    client.receivedBytes += length;
    try {
      this.takeIn(block, start, end);
    } catch (error) {
      this.refuse(error);
    }
    if (pending.length > 0 || client.transaction) this.limitInput();
    engine.outbox.answer(client);
  }

  private takeIn(block: Block, start: number, end: number): void {
    const { client, pending } = this;
    const isInPlace = pending.reclaim(end - start);
    if (client.holds & Hold.Closing) return pending.consume(pending.length);
    if (pending.length === 0 && client.holds === 0) {
      const at = this.serve(block, start, end);
      if (at < end) pending.append(block, at, end - at);
    } else {
      if (!isInPlace) pending.append(block, start, end - start);
      if (!this.nextTurn) this.servePending();
    }
  }

  private takeAnotherTurn(): void {
    this.nextTurn ??= this.engine.clock.soon(() => {
      this.nextTurn = undefined;
      this.servePending();
      this.engine.outbox.flush(this.client);
    });
  }

  private addToBacklog(): void {
    const { client, output } = this;
    if (client.reply.length >= BACKLOG_PIECE_BYTES && output.writableLength < MAX_PIECES_BYTES) this.write();
    if (client.reply.length + output.writableLength > MAX_BACKLOG_BYTES) client.hold(Hold.Output);
  }

  private write(): void {
    const { engine } = this;
    const { reply } = this.client;
    const { block, length } = reply;
    this.client.lastActiveAt = engine.keyspace.now;
    engine.stats.writes++;
    engine.stats.outputBytes += length;
    this.client.sentBytes += length;
    const sent = this.direct?.writeAtOnce(block.bytes, length) ?? 0;
    // A write that was not taken whole still owns its bytes.
    reply.release(sent === length);
    if (sent < length) this.writeLater(block, sent, length);
  }

  private writeLater(block: Block, start: number, end: number): void {
    this.unfinishedWrites++;
    this.output.write(block.bytes.subarray(start, end), () => this.written(block));
  }

  private written(block: Block): void {
    this.engine.blocks.give(block);
    if (--this.unfinishedWrites > 0 || this.client.isClosed || this.stream.destroyed) return;
    this.client.proceed(Hold.Output);
    this.engine.outbox.flush(this.client);
  }

  private servePending(): void {
    const { pending, client } = this;
    if (client.holds !== 0) return;
    const consumed = this.serve(pending.block, pending.start, pending.end) - pending.start;
    pending.consume(consumed);
    pending.tidy();
    if (this.isPaused && !this.mustPause) {
      this.isPaused = false;
      this.stream.resume();
    }
    if (this.hasInputEnded && !this.nextTurn) this.endInput();
  }

  /** Runs a turn's worth of requests, and returns where it got to. */
  private serve(block: Block, start: number, end: number): number {
    const { engine, client, decoder } = this;
    const { keyspace } = engine;
    engine.outbox.serving = client;
    decoder.maxBulkBytes = this.limits.maxBulkBytes;
    let at = start;
    try {
      for (let batches = 0; at < end && client.holds === 0; batches++) {
        if (batches === TURN_BATCHES) {
          this.takeAnotherTurn();
          break;
        }
        keyspace.tick();
        keyspace.access.enabled = client.touchesKeys;
        decoder.authenticated = client.authenticated;
        const next = engine.pipeline.runBatch(client, decoder, block, at, end);
        if (next === at) break;
        at = next;
      }
    } catch (error) {
      this.refuse(error);
    }
    client.lastActiveAt = keyspace.now;
    engine.outbox.serving = undefined;
    engine.endTurn();
    return at;
  }

  private refuse(error: unknown): void {
    const { engine, client } = this;
    if (error instanceof HttpRequestError) {
      engine.log.warn(`Dropped an HTTP request from ${this.address}: a web page may be probing this port.`);
    } else if (error instanceof ProtocolError) {
      engine.stats.countError('ERR Protocol error');
      client.reply.error(`ERR Protocol error: ${error.message}`);
    } else {
      engine.log.error({ err: error }, `Dropped the connection from ${this.address}`);
    }
    client.hold(Hold.Closing);
  }

  private get mustPause(): boolean {
    const { client, pending } = this;
    if (client.holds & Hold.Output) return pending.length > MAX_STALLED_INPUT_BYTES;
    return this.nextTurn !== undefined && pending.length > MAX_QUEUED_INPUT_BYTES;
  }

  private limitInput(): void {
    const { client, pending, engine } = this;
    if (pending.length + (client.transaction?.bytes ?? 0) > this.limits.maxInputBytesOf(client)) {
      engine.log.warn(`Closed the connection from ${this.address}: it passed client-query-buffer-limit.`);
      engine.stats.queryBufferDisconnections++;
      this.destroy();
    } else if (this.mustPause) {
      this.isPaused = true;
      this.stream.pause();
    }
  }

  /** The peer will send no more. What it has sent still runs, up to a command that blocks. */
  private endInput(): void {
    const { client, engine } = this;
    this.hasInputEnded = true;
    if (client.wait && (client.lastCommand?.flags ?? 0) & Flag.Blocking) {
      // The peer may be gone altogether, and must not be handed an element.
      client.closeAfterReply();
      engine.blocking.release(client);
    } else if (client.holds & Hold.Postponed) this.limits.halfClosed.add(client);
    else if (client.holds === 0 && !this.nextTurn) client.closeAfterReply();
  }
}
