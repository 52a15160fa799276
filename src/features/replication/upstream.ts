// A replica's tie to its primary: connect, synchronize, follow the stream, and after any failure start again.
//
// A snapshot is received whole and loaded beside the data, which it replaces in one step. Until then the old data
// is served, and its place in the history is still good for a partial resynchronization.

import type { Timer } from '../../base/time/clock';
import { reasonOf } from '../../engine/shared/failures';
import { inTurn } from '../../engine/shared/turns';
import { Channel, Refusal } from '../../resp/channel';
import type { ByteSource } from '../../store/rdb/reader';
import type { Address } from '../offers/network';
import { type Arrival, introduce, negotiate, receiveSnapshot } from './handshake';
import type { History } from './history';
import type { Host, Offers } from './host';
import { LinkRecord } from './link-record';
import { PagedBytes } from './paged-bytes';
import { Divergence, PrimaryStream } from './primary-stream';
import { KEEP_ALIVE } from './protocol';
import type { Replicas } from './replicas';

const FIRST_RETRY_MS = 20;
const MAX_RETRY_MS = 1000;
/** A snapshot that does not load, or a command that keeps failing, costs the primary a whole snapshot each time. */
const MAX_SNAPSHOT_RETRY_MS = 30_000;

/** Redis's names, as ROLE shows them. */
export type UpstreamState = 'connect' | 'handshake' | 'sync' | 'connected';

export class Upstream {
  state: UpstreamState = 'connect';
  stream: PrimaryStream | undefined = undefined;
  /** What has come of the snapshot that is being received. */
  arrival: Arrival | undefined = undefined;
  readonly record: LinkRecord;
  /** Whether the data is being replaced by the primary's. */
  isInstalling = false;
  private channel: Channel | undefined = undefined;
  private attempt = new AbortController();
  private timer: Timer | undefined;
  private retryMs = FIRST_RETRY_MS;
  private lastFailure = '';
  private lastDivergence = { at: -Infinity, retryMs: 0 };

  /** With `onHandOver`, the other server is asked to take over as primary, and this is told whether it did. */
  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
    readonly address: Address,
    private readonly history: History,
    private readonly replicas: Replicas,
    private onHandOver?: (isAccepted: boolean) => void,
  ) {
    this.record = new LinkRecord(engine.clock);
    this.timer = engine.clock.soon(() => this.connect());
  }

  get silentSeconds(): number {
    return this.channel ? Math.floor((this.engine.clock.elapsedMs() - this.channel.heardAt) / 1000) : -1;
  }

  /** Since the primary's stream was last heard. Infinity if it never was. */
  get silenceMs(): number {
    const { stream, channel, engine, record } = this;
    return stream && channel ? engine.clock.elapsedMs() - channel.heardAt : record.downForMs;
  }

  /** The work of each second. */
  tick(timeoutSeconds: number): void {
    const { channel } = this;
    if (!channel) return;
    if (channel.isListening && this.silentSeconds > timeoutSeconds) this.restart('the primary is silent');
    else if (this.stream) this.stream.reporter.send();
    else if (this.state === 'sync' && !channel.isListening) channel.socket.write(KEEP_ALIVE);
  }

  /** Ends the connection, and makes another after a while. */
  restart(reason: string, retryMs: number = this.retryMs): void {
    const { engine, address } = this;
    if (reason !== this.lastFailure) {
      engine.log.warn(`No link to the primary at ${address.host}:${address.port}: ${reason}`);
    }
    this.lastFailure = reason;
    if (this.stream) this.record.wentDown();
    const isLoading = this.state === 'sync' && !this.channel?.isListening;
    this.retryMs = Math.min(retryMs * 2, isLoading ? MAX_SNAPSHOT_RETRY_MS : MAX_RETRY_MS);
    this.stop();
    this.timer = engine.clock.every(retryMs, () => this.connect());
  }

  /** Nothing more of the primary's is applied after this. */
  stop(): void {
    this.timer?.cancel();
    this.attempt.abort();
    this.stream?.destroy();
    this.channel?.close();
    this.stream = this.channel = this.arrival = undefined;
    this.state = 'connect';
  }

  connect(): void {
    this.timer?.cancel();
    if (this.address.host === '') return;
    this.record.attempted();
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    this.follow(signal).catch((error) => {
      if (signal.aborted) return;
      if (error instanceof Divergence) this.restart(error.message, this.retryMsAfterDivergence());
      else this.restart(reasonOf(error) || String(error.code));
    });
  }

  /** It grows for as long as commands fail again soon after each sync. */
  private retryMsAfterDivergence(): number {
    const { at, retryMs } = this.lastDivergence;
    const now = this.engine.clock.elapsedMs();
    const isRepeat = now - at < 2 * MAX_SNAPSHOT_RETRY_MS;
    this.lastDivergence = {
      at: now,
      retryMs: isRepeat ? Math.min(retryMs * 2, MAX_SNAPSHOT_RETRY_MS) : FIRST_RETRY_MS,
    };
    return this.lastDivergence.retryMs;
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const { engine, offers, history, replicas, address } = this;
    const socket = offers.network.connectAsPeer(address, engine.config.get('tls-replication'));
    const channel = new Channel(socket, engine.clock, 'the primary');
    this.channel = channel;
    this.state = 'handshake';
    const agreement = await introduce(channel, engine.config, offers.network)
      .then(() => negotiate(channel, history, this.onHandOver !== undefined))
      .catch(async (error) => {
        if (error instanceof Refusal) await this.endHandOver(false, signal);
        throw error;
      });
    await this.endHandOver(true, signal);
    signal.throwIfAborted();
    if (agreement.isFull) {
      await this.replaceData(channel, agreement.id, agreement.offset, signal);
    } else if (agreement.id !== history.id) {
      history.branch(agreement.id);
      replicas.dropAll('it has to learn of a new primary');
    }
    signal.throwIfAborted();
    this.stream = new PrimaryStream(engine, offers, channel, history, replicas);
    this.state = 'connected';
    this.record.cameUp();
    this.retryMs = FIRST_RETRY_MS;
    this.lastFailure = '';
    const how = agreement.isFull ? 'a snapshot' : 'where it left off';
    engine.log.info(`Following the primary at ${address.host}:${address.port}, from ${how}`);
    await this.stream.run();
  }

  private async endHandOver(isAccepted: boolean, signal: AbortSignal): Promise<void> {
    const { onHandOver } = this;
    this.onHandOver = undefined;
    if (onHandOver) await inTurn(this.engine, () => signal.aborted || onHandOver(isAccepted));
  }

  private async replaceData(
    channel: Channel,
    id: string,
    offset: number,
    signal: AbortSignal,
  ): Promise<void> {
    const { engine, history } = this;
    const { persistence } = this.offers;
    const { loading } = persistence;
    this.state = 'sync';
    const received = new PagedBytes();
    this.arrival = { bytes: received, totalBytes: -1 };
    const size = await receiveSnapshot(channel, this.arrival);
    this.replicas.counts.total_net_repl_input_bytes += received.end;
    const [keepOnDisk, dataset] = await Promise.all([
      persistence.receive(received.views(0, size), signal),
      loading.read(sourceOver(received, size), signal),
    ]);
    await inTurn(engine, () => {
      if (signal.aborted) return dataset.discard();
      this.isInstalling = true;
      try {
        loading.install(dataset);
      } finally {
        this.isInstalling = false;
      }
      this.arrival = undefined;
      const addresses = [
        `${this.address.host}:${this.address.port}`,
        this.offers.network.peerOf(channel.socket).address,
      ];
      this.replicas.strangers.notePrimary(addresses, dataset.aux);
      this.replicas.dropAll('the data here has been replaced');
      history.begin(id, offset);
      history.databaseId = streamDatabaseOf(dataset.aux);
      keepOnDisk();
    });
  }
}

/** It gives the memory back as it is read. */
function sourceOver(bytes: PagedBytes, size: number): ByteSource {
  return {
    size,
    read(target, position) {
      let at = 0;
      for (const view of bytes.views(position, position + target.length)) at += view.copy(target, at);
      bytes.dropBefore(position);
    },
  };
}

/** A stream that is passed on by a replica does not start with a SELECT, so its snapshot has to tell. */
export function streamDatabaseOf(aux: ReadonlyMap<string, string>): number {
  return Math.max(0, Number(aux.get('repl-stream-db')) || 0);
}
