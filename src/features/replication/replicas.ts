// The side that replicas connect to. It is the same on a primary and on a replica that has replicas of its own:
// only the source of the stream differs.
//
// The stream is written once, to the backlog. Each replica is an offset in it, and once in a round of the event
// loop is sent what it lacks. The backlog is kept back to the slowest of them, whatever its own size.

import type { Slice } from '../../base/bytes/slice';
import { Hook } from '../../base/hook';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { EffectSink } from '../../engine/effects/effects';
import { LastWrites } from '../../engine/effects/last-writes';
import { Strangers } from './foreign/strangers';
import { FullSync } from './full-sync';
import type { History } from './history';
import type { Host, Offers } from './host';
import { Introduction } from './introduction';
import { Replica, type Traffic } from './replica';

/** The state that a replica says it is in. */
export interface Position {
  readonly id: string;
  readonly offset: number;
}

export class SyncCounts implements Traffic {
  total_net_repl_input_bytes = 0;
  total_net_repl_output_bytes = 0;
  sync_full = 0;
  sync_partial_ok = 0;
  sync_partial_err = 0;
}

export class Replicas {
  /** A replica has reported, come online or gone. */
  readonly changed: Hook = new Hook();
  readonly counts: SyncCounts = new SyncCounts();
  /** The end of the last write. After it, the stream has only pings and requests for reports. */
  writtenOffset = 0;
  readonly strangers: Strangers;
  private readonly lastWrites = new LastWrites();
  /** By the name of a release, the offset before which the backlog holds a write that it cannot take. */
  private readonly barriers = new Map<string, Position>();
  private readonly byClient = new Map<Client, Replica>();
  private readonly introductions = new WeakMap<Client, Introduction>();
  private readonly fullSync: FullSync;
  private timer: Timer | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
    private readonly history: History,
  ) {
    this.strangers = new Strangers(engine.config);
    this.fullSync = new FullSync(engine, offers.persistence.snapshots, history, () => this.review());
    engine.hooks.reset.add((client) => this.remove(client));
    engine.hooks.shutdown.add(this.flush);
  }

  get size(): number {
    return this.byClient.size;
  }

  get all(): Replica[] {
    return [...this.byClient.values()];
  }

  /** Those that are not known to have every write. */
  get lagging(): Replica[] {
    const offset = Math.min(this.writtenOffset, this.history.offset);
    return this.all.filter((replica) => !replica.has(offset));
  }

  count(test: (replica: Replica) => boolean): number {
    return this.all.filter((replica) => replica.isFollowing && test(replica)).length;
  }

  /** How far a replica must have got to have all of this client's writes. */
  offsetFor(client: Client): number {
    // Offsets may have gone back since, with another primary's history.
    return Math.min(this.lastWrites.endFor(client), this.writtenOffset);
  }

  introductionOf(client: Client): Introduction {
    const introduction = this.introductions.get(client) ?? new Introduction();
    this.introductions.set(client, introduction);
    return introduction;
  }

  /** Makes the running command's client a replica. `position` is undefined for SYNC. There must be a backlog. */
  add(client: Client, position: Position | undefined): void {
    const replica = new Replica(
      this.engine,
      this.offers.network,
      client,
      this.introductionOf(client),
      position !== undefined,
      this.counts,
      this.strangers,
    );
    client.kind = 'replica';
    client.mutedReplies = Infinity;
    this.byClient.set(client, replica);
    // A snapshot cannot start inside a command.
    queueMicrotask(() => this.engine.turn(() => client.isClosed || this.synchronize(replica, position)));
  }

  acknowledge(client: Client, offset: number, syncedOffset: number): void {
    const replica = this.byClient.get(client);
    if (!replica) return;
    replica.hear();
    replica.ackedOffset = Math.max(replica.ackedOffset, offset);
    replica.syncedOffset = syncedOffset;
    replica.awaitsFirstAck = false;
    this.review();
  }

  /** Adds writes to the stream. */
  readonly append: EffectSink = (block, start, length) => {
    const { backlog } = this.history;
    if (!backlog) return;
    backlog.append(block, start, length);
    this.writtenOffset = backlog.end;
    this.lastWrites.note(this.engine.dispatcher.current, backlog.end);
    this.flushSoon();
  };

  /** Adds a command that changes no data. */
  signal({ block, start, length }: Slice): void {
    this.history.backlog?.append(block, start, length);
    this.flushSoon();
  }

  dropAll(reason: string): void {
    for (const replica of this.all) replica.drop(reason);
  }

  stop(): void {
    this.timer?.cancel();
  }

  private synchronize(replica: Replica, position: Position | undefined): void {
    const { engine, history, counts } = this;
    const canContinue = position !== undefined && this.canContinue(replica, position);
    const obstacle = !canContinue && this.fullSync.knownObstacleFor(replica);
    if (obstacle) return replica.turnAway(obstacle);
    engine.log.info(
      `The replica at ${replica.client.link?.address} gets ${canContinue ? 'what it missed' : 'a snapshot'}`,
    );
    if (canContinue) {
      counts.sync_partial_ok++;
      replica.state = 'online';
      replica.sentOffset = position.offset;
      replica.send(`+CONTINUE${replica.introduction.takesNewId ? ` ${history.id}` : ''}\r\n`);
      this.review();
    } else {
      counts.sync_full++;
      if (position && position.id !== '?') counts.sync_partial_err++;
      this.fullSync.add(replica);
    }
  }

  /** One that would start over its buffer limit, or before a barrier, would be dropped, and come back, for ever. */
  private canContinue({ release }: Replica, { id, offset }: Position): boolean {
    const barrier = release && this.barriers.get(release.name);
    if (barrier?.id === this.history.id && offset < barrier.offset) return false;
    return (
      this.history.continues(id, offset) &&
      this.history.offset - offset < this.offers.network.replicaLimitBytes
    );
  }

  private remove(client: Client): void {
    const { release, barredOffset } = this.byClient.get(client) ?? {};
    if (!this.byClient.delete(client)) return;
    if (release && barredOffset)
      this.barriers.set(release.name, { id: this.history.id, offset: barredOffset });
    // After RESET it would get replies in the middle of its stream.
    if (!client.isClosed) client.link?.destroy();
    this.changed.emit();
  }

  private review(): void {
    this.flushSoon();
    this.changed.emit();
  }

  private flushSoon(): void {
    this.timer ??= this.engine.clock.soon(this.flush);
  }

  private readonly flush = (): void => {
    const { backlog } = this.history;
    this.timer?.cancel();
    this.timer = undefined;
    if (!backlog) return;
    let keptFrom = backlog.end - this.engine.config.get('repl-backlog-size');
    for (const replica of this.byClient.values()) {
      replica.catchUp(backlog);
      keptFrom = Math.min(keptFrom, replica.neededOffset);
    }
    backlog.dropBefore(keptFrom);
  };
}
