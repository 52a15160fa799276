// Sends replicas a snapshot, straight from memory. Those of one kind that are waiting when it starts share it.

import { reasonOf } from '../../engine/shared/failures';
import { Survey } from '../../store/rdb/survey';
import { UnreadableError } from '../../store/rdb/values';
import { type Audience, Format } from '../../store/rdb/versions';
import type { SnapshotTaking } from '../offers/persistence';
import type { Release } from './foreign/release';
import type { History } from './history';
import type { Host } from './host';
import type { Replica } from './replica';

/** One snapshot on its way to one replica. */
class Transfer {
  /** For a replica that must be told the length first, the whole snapshot is gathered here. */
  private readonly gathered: Buffer[] = [];
  private readonly endMark: string | undefined;
  /** It waits for the first chunk, since until then the snapshot may turn out to be one that the replica cannot read. */
  private opening: string | undefined;

  constructor(
    readonly replica: Replica,
    history: History,
  ) {
    const { takesEndMark, wantsStream } = replica.introduction;
    if (wantsStream) replica.sentOffset = history.offset;
    this.opening = replica.reports ? `+FULLRESYNC ${history.id} ${history.offset}\r\n` : '';
    if (!takesEndMark) return;
    this.endMark = history.newId();
    this.opening += `$EOF:${this.endMark}\r\n`;
  }

  async write(chunk: Buffer): Promise<void> {
    const { replica, opening } = this;
    this.opening = undefined;
    if (opening) replica.send(opening);
    if (!this.endMark) return void this.gathered.push(chunk);
    replica.state = 'send_bulk';
    await replica.send(chunk);
  }

  async finish(): Promise<void> {
    const { replica, gathered, endMark } = this;
    replica.state = 'send_bulk';
    replica.awaitsFirstAck = endMark !== undefined;
    await replica.send(endMark ?? `$${gathered.reduce((sum, chunk) => sum + chunk.length, 0)}\r\n`);
    for (const chunk of gathered.splice(0)) await replica.send(chunk);
    replica.state = 'online';
    if (!replica.introduction.wantsStream) replica.client.closeAfterReply();
  }
}

export class FullSync {
  /** Those whose snapshot has been asked for, and has not started, by their kind. */
  private readonly waiting = new Map<string, Replica[]>();
  /** By the name of a release, why its last snapshot failed. Such a replica asks again every second. */
  private readonly obstacles = new Map<string, UnreadableError>();

  constructor(
    private readonly engine: Host,
    private readonly snapshots: SnapshotTaking,
    private readonly history: History,
    private readonly onOnline: () => void,
  ) {}

  /** Why a replica could not read a snapshot, if that is known from an earlier one and still so. */
  knownObstacleFor({ release }: Replica): string | undefined {
    const obstacle = release && this.obstacles.get(release.name);
    if (!obstacle) return undefined;
    if (this.stillStands(obstacle, release.audience)) return release.explain(obstacle.message);
    this.obstacles.delete(release.name);
    return undefined;
  }

  /** Only between commands. */
  add(replica: Replica): void {
    const { wantsKeys, wantsCompression } = replica.introduction;
    if (!wantsKeys) return this.sendWithoutKeys(replica);
    const kind = `${replica.release?.name} ${wantsCompression}`;
    const others = this.waiting.get(kind);
    if (others) others.push(replica);
    else this.sendSnapshot(kind, [replica]);
  }

  private async sendSnapshot(kind: string, replicas: Replica[]): Promise<void> {
    const [{ release, introduction }] = replicas;
    let transfers: Transfer[] = [];
    const write = async (chunk: Buffer): Promise<void> => {
      transfers = transfers.filter(({ replica }) => !replica.client.isClosed);
      if (transfers.length === 0) throw new Error('no replica is left to take it');
      await Promise.all(transfers.map((transfer) => transfer.write(chunk)));
    };
    this.waiting.set(kind, replicas);
    try {
      await this.snapshots.stream(() => {
        this.waiting.delete(kind);
        transfers = replicas.map((replica) => this.begin(replica));
        return { write, audience: release?.audience, isUncompressed: !introduction.wantsCompression };
      });
      for (const transfer of transfers) transfer.finish().then(this.onOnline);
    } catch (error) {
      if (release && error instanceof UnreadableError) this.refuse(replicas, release, error);
      else for (const replica of replicas) replica.drop(`its snapshot failed: ${reasonOf(error)}`);
    }
  }

  private refuse(replicas: readonly Replica[], release: Release, obstacle: UnreadableError): void {
    const reason = release.explain(obstacle.message);
    this.obstacles.set(release.name, obstacle);
    for (const replica of replicas) {
      this.engine.log.warn(`Refused the replica at ${replica.host}:${replica.port}: ${reason}`);
      replica.turnAway(reason);
    }
  }

  private stillStands({ key }: UnreadableError, audience: Audience): boolean {
    const survey = new Survey([{ audience, version: Format.Common }]);
    for (const record of this.engine.modules.saveSnapshot().auxRecords ?? []) survey.noteAuxRecord(record);
    for (const { table } of this.engine.keyspace.databases) {
      const entry = key && table.find(key);
      if (entry) survey.note(entry);
    }
    return survey.drafts.length === 0;
  }

  private sendWithoutKeys(replica: Replica): void {
    const chunks = this.snapshots.withoutKeys(replica.introduction.wantsFunctions);
    const transfer = this.begin(replica);
    for (const chunk of chunks) transfer.write(chunk);
    transfer.finish().then(this.onOnline);
  }

  private begin(replica: Replica): Transfer {
    this.engine.effects.replicas.reselect();
    return new Transfer(replica, this.history);
  }
}
