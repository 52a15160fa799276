import type { Client } from '../../engine/client';
import type { Link } from '../../engine/clients/link';
import type { NetworkOffer } from '../offers/network';
import type { Release } from './foreign/release';
import { Screen } from './foreign/screen';
import type { Strangers } from './foreign/strangers';
import type { Host } from './host';
import type { Introduction } from './introduction';
import type { PagedBytes } from './paged-bytes';
import { KEEP_ALIVE } from './protocol';

/** The most that is handed to the socket at once, which bounds the pause for encrypting it. */
const MAX_WRITE_BYTES = 1024 * 1024;
/** The same for reading it over. */
const MAX_SCREENED_BYTES = 256 * 1024;

/** Bytes of snapshots and streams, under INFO's names. */
export interface Traffic {
  total_net_repl_input_bytes: number;
  total_net_repl_output_bytes: number;
}

/** Redis's names, as INFO shows them. */
export type ReplicaState = 'wait_bgsave' | 'send_bulk' | 'online';

/** A replica, as its primary sees it. Its client is muted, and all that it gets goes through here. */
export class Replica {
  state: ReplicaState = 'wait_bgsave';
  /** How far it has been sent the stream; Infinity until its snapshot starts. */
  sentOffset = Infinity;
  /** How far it has said that it has applied the stream, and synced it to its log. */
  ackedOffset = 0;
  syncedOffset = -1;
  /** It finds a snapshot's end mark only if nothing follows, so the stream waits for its first report. */
  awaitsFirstAck = false;
  /** Set for a Redis or a Valkey, which cannot be sent everything. */
  readonly release: Release | undefined;
  /** If it was cut off for a write that it cannot take: an offset after that write. */
  barredOffset: number | undefined = undefined;
  private readonly screen: Screen | undefined;
  private readonly link: Link;
  /** In elapsed milliseconds. */
  private heardAt = 0;
  private seenActiveAt = 0;
  private writes = 0;
  /** Where the part of the stream starts that the socket has not taken yet. */
  private sendingOffset = Infinity;

  /** `reports` is false for one that came with SYNC, which knows nothing of offsets. */
  constructor(
    private readonly engine: Host,
    private readonly network: NetworkOffer,
    readonly client: Client,
    readonly introduction: Introduction,
    readonly reports: boolean,
    private readonly traffic: Traffic,
    strangers: Strangers,
  ) {
    this.link = client.link as Link;
    this.release = strangers.identify(introduction, this.host);
    this.screen = this.release && new Screen(engine, client, this.release);
    this.hear();
  }

  get host(): string {
    return this.introduction.host ?? this.link.address.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  }

  get port(): number {
    return this.introduction.port;
  }

  get lagSeconds(): number {
    return Math.floor((this.engine.clock.elapsedMs() - this.heardAt) / 1000);
  }

  /** Whether its reports say what it holds. */
  get isFollowing(): boolean {
    return this.state === 'online' && !this.awaitsFirstAck;
  }

  /** The backlog must be kept from here on. */
  get neededOffset(): number {
    return Math.min(this.sendingOffset, this.sentOffset);
  }

  /** Whether it is known to have the stream up to an offset. One that never reports has what its socket has taken. */
  has(offset: number): boolean {
    return this.isFollowing && (this.reports ? this.ackedOffset : this.neededOffset) >= offset;
  }

  hear(): void {
    this.heardAt = this.engine.clock.elapsedMs();
  }

  /** Resolves once the socket has taken the bytes, or is closed. */
  send(bytes: Buffer | string): Promise<void> {
    const chunk = typeof bytes === 'string' ? Buffer.from(bytes) : bytes;
    return new Promise((resolve) => this.write([chunk], resolve));
  }

  /** Sends what it lacks of the stream, as fast as it reads, or drops it if that is over its limit. */
  catchUp(backlog: PagedBytes): void {
    const { client, sentOffset } = this;
    if (client.isClosed || sentOffset >= backlog.end) return;
    if (this.isFollowing && this.writes === 0) {
      const end = Math.min(backlog.end, sentOffset + (this.screen ? MAX_SCREENED_BYTES : MAX_WRITE_BYTES));
      const chunks = backlog.views(sentOffset, end);
      const objection = this.screen?.objectionTo(chunks);
      if (objection) {
        this.barredOffset = end;
        return this.drop(objection);
      }
      this.sentOffset = end;
      this.sendingOffset = sentOffset;
      this.write(chunks, () => {
        this.sendingOffset = Infinity;
        this.catchUp(backlog);
      });
    }
    client.owedBytes = backlog.end - this.sentOffset;
    this.network.enforceOutput(client, this.link.outputBytes);
  }

  /** The work of each second. */
  tick(timeoutSeconds: number): void {
    const { client, state } = this;
    // While it loads a snapshot, it sends only empty lines.
    if (client.lastActiveAt !== this.seenActiveAt) this.hear();
    this.seenActiveAt = client.lastActiveAt;
    if (state !== 'online' && this.writes === 0) this.hear();
    if (state === 'wait_bgsave') this.send(KEEP_ALIVE);
    if (this.lagSeconds > timeoutSeconds && (this.reports || state !== 'online')) this.drop('it timed out');
  }

  drop(reason: string): void {
    if (this.client.isClosed) return;
    this.engine.log.warn(`Dropped the replica at ${this.link.address}: ${reason}`);
    this.link.destroy();
  }

  /** In place of the answer to PSYNC. After this error alone, Redis logs the reason and tries again later. */
  turnAway(reason: string): void {
    this.send(`-NOMASTERLINK ${reason}\r\n`).then(() => this.link.destroy());
  }

  private write(chunks: readonly Buffer[], onSent: () => void): void {
    for (const { length } of chunks) this.traffic.total_net_repl_output_bytes += length;
    this.writes++;
    this.link.send(chunks, () => {
      this.writes--;
      if (this.state !== 'online') this.hear();
      onSent();
    });
  }
}
