// The destination's side of one attempt.
//
// It asks the source for the slots on one connection, the main one, and for their snapshot on another. The writes
// that come on the main connection meanwhile are kept, and applied after the snapshot. It then reports how far it is,
// until the source has paused its writes and marks their end: from there on the slots are this node's.

import { toByteString } from '../../../base/bytes/byte-string';
import { sleep } from '../../../base/time/slices';
import { reasonOf } from '../../../engine/shared/failures';
import { inTurn } from '../../../engine/shared/turns';
import { type Channel, Refusal } from '../../../resp/channel';
import type { ClusterNode } from '../topology/node';
import type { Context } from './host';
import { Inflow } from './inflow';
import { connectTo, logIn } from './node-channel';
import type { Attempt, Fail, Task } from './task';

const SYNCSLOTS = ['CLUSTER', 'SYNCSLOTS'] as const;
const NOT_READY_RETRY_MS = 100;

export class Import implements Attempt {
  readonly inflow: Inflow;
  private readonly main: Channel;
  private snapshot: Channel | undefined = undefined;
  /** The reads of the main connection that were made during the snapshot, in order. The last may still be waiting. */
  private readonly earlyReads: Promise<Buffer>[] = [];
  private isOver = false;

  constructor(
    private readonly context: Context,
    private readonly task: Task,
    private readonly source: ClusterNode,
    private readonly fail: Fail,
    takeOver: () => void,
  ) {
    this.inflow = new Inflow(context.engine);
    this.main = connectTo(source, 'the source', context);
    this.run()
      .then(() => inTurn(context.engine, () => this.isOver || takeOver()))
      .catch((error) => this.failWith(this.isAtSnapshot ? 'RDB' : 'Main', error));
  }

  tick(): void {
    const { engine, replication } = this.context;
    const awaited = this.isAtSnapshot ? this.snapshot : this.main;
    const isSilent =
      awaited?.isListening && engine.clock.elapsedMs() - awaited.heardAt > replication.timeoutMs;
    if (isSilent) this.fail(`${this.isAtSnapshot ? 'RDB' : 'Main'} channel - Connection timeout`);
    else this.acknowledge();
  }

  end(): void {
    this.isOver = true;
    this.main.close();
    this.snapshot?.close();
    this.inflow.close();
  }

  private get isAtSnapshot(): boolean {
    return this.snapshot !== undefined;
  }

  private async run(): Promise<void> {
    await this.askForSlots();
    await this.takeSnapshot();
    this.enter('streaming-buffer');
    await this.inflow.run(
      () => this.readWrites(),
      () => this.acknowledge(),
    );
  }

  private async askForSlots(): Promise<void> {
    const { main, task, context } = this;
    await logIn(main, context);
    this.enter('send-handshake');
    await main.ask(...SYNCSLOTS, 'CONF', 'NODE-ID', task.destinationId);
    for (;;) {
      this.enter('send-syncslots');
      try {
        await main.ask(...SYNCSLOTS, 'SYNC', task.id, ...task.ranges.ranges.flat());
        return;
      } catch (error) {
        if (!(error instanceof Refusal && error.message.includes('NOTREADY'))) throw error;
      }
      await sleep(context.engine.clock, NOT_READY_RETRY_MS);
    }
  }

  private async takeSnapshot(): Promise<void> {
    const { task, context } = this;
    this.enter('init-rdbchannel', 'connecting');
    const snapshot = connectTo(this.source, 'the source', context);
    this.snapshot = snapshot;
    await logIn(snapshot, context);
    await snapshot.ask(...SYNCSLOTS, 'RDBCHANNEL', task.id);
    this.enter('accumulate-buffer', 'rdbchannel-transfer');
    this.readEarly().catch((error) => this.failWith('Main', error));
    await this.inflow.run(() => snapshot.read());
    this.enter('accumulate-buffer', 'completed');
    this.snapshot = undefined;
    this.main.heardAt = context.engine.clock.elapsedMs();
    snapshot.close();
  }

  /** Spares the source's memory, up to as much as it would keep for a replica. */
  private async readEarly(): Promise<void> {
    for (let bytes = 0; this.isAtSnapshot && bytes < this.context.network.replicaLimitBytes; ) {
      const read = this.main.read();
      this.earlyReads.push(read);
      bytes += (await read).length;
    }
  }

  private readWrites(): Promise<Buffer> {
    if (this.earlyReads.length <= 1 && this.task.state === 'streaming-buffer') {
      this.enter('wait-stream-eof');
      this.acknowledge();
    }
    return this.earlyReads.shift() ?? this.main.read();
  }

  private acknowledge(): void {
    const { state } = this.task;
    if (state === 'streaming-buffer' || state === 'wait-stream-eof')
      this.main.send([[...SYNCSLOTS, 'ACK', state, this.inflow.appliedBytes]]);
  }

  /** Throws if the attempt has been ended meanwhile, since the task may be another's by now. */
  private enter(state: Task['state'], snapshotState: Task['snapshotState'] = this.task.snapshotState): void {
    if (this.isOver) throw new Error('the attempt is over');
    Object.assign(this.task, { state, snapshotState });
  }

  private failWith(channel: 'Main' | 'RDB', error: unknown): void {
    if (this.isOver) return;
    const reason = `${channel} channel - Failed to sync with the source node: ${reasonOf(error)}`;
    this.context.engine.turn(() => this.isOver || this.fail(toByteString(reason)));
  }
}
