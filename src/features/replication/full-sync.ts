// Sends replicas a snapshot, straight from memory. Those that are waiting when one starts share it.

import { reasonOf } from '../../engine/shared/failures';
import type { SnapshotTaking } from '../offers/persistence';
import type { History } from './history';
import type { Host } from './host';
import type { Replica } from './replica';

/** One snapshot on its way to one replica. */
class Transfer {
  /** For a replica that must be told the length first, the whole snapshot is gathered here. */
  private readonly gathered: Buffer[] = [];
  private readonly endMark: string | undefined;

  constructor(
    readonly replica: Replica,
    history: History,
  ) {
    const { takesEndMark, wantsStream } = replica.introduction;
    if (wantsStream) replica.sentOffset = history.offset;
    if (replica.reports) replica.send(`+FULLRESYNC ${history.id} ${history.offset}\r\n`);
    if (!takesEndMark) return;
    this.endMark = history.newId();
    replica.state = 'send_bulk';
    replica.send(`$EOF:${this.endMark}\r\n`);
  }

  async write(chunk: Buffer): Promise<void> {
    if (this.endMark) await this.replica.send(chunk);
    else this.gathered.push(chunk);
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
  /** Those whose snapshot has been asked for, and has not started. */
  private waiting: Replica[] = [];

  constructor(
    private readonly engine: Host,
    private readonly snapshots: SnapshotTaking,
    private readonly history: History,
    private readonly onOnline: () => void,
  ) {}

  /** Only between commands. */
  add(replica: Replica): void {
    if (!replica.introduction.wantsKeys) return this.sendWithoutKeys(replica);
    this.waiting.push(replica);
    if (this.waiting.length === 1) this.sendSnapshot(this.waiting);
  }

  private async sendSnapshot(replicas: readonly Replica[]): Promise<void> {
    let transfers: Transfer[] = [];
    const write = async (chunk: Buffer): Promise<void> => {
      transfers = transfers.filter(({ replica }) => !replica.client.isClosed);
      if (transfers.length === 0) throw new Error('no replica is left to take it');
      await Promise.all(transfers.map((transfer) => transfer.write(chunk)));
    };
    try {
      await this.snapshots.stream(() => {
        this.waiting = [];
        transfers = replicas.map((replica) => this.begin(replica));
        return { write };
      });
      for (const transfer of transfers) transfer.finish().then(this.onOnline);
    } catch (error) {
      for (const replica of replicas) replica.drop(`its snapshot failed: ${reasonOf(error)}`);
    }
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
