// The source's side of one attempt.
//
// It sends a snapshot of the slots on one connection, and the writes that follow it on the main one. When the
// destination reports that it is near enough, it pauses all writes and marks the end of the stream. The pause lasts
// until the bus tells of the destination's claim.
//
// Redis, as a destination, goes on after a command that fails. So it is asked first what it is, and the attempt fails
// here before anything is sent that it could not take.

import { toByteString } from '../../../base/bytes/byte-string';
import { Slice } from '../../../base/bytes/slice';
import { nextTurn, runSlice } from '../../../base/time/slices';
import type { Client } from '../../../engine/client';
import { reasonOf } from '../../../engine/shared/failures';
import { inTurn } from '../../../engine/shared/turns';
import type { Channel } from '../../../resp/channel';
import { ReplyWriter } from '../../../resp/writer';
import { dumpLibraries } from '../../../store/rdb/payload';
import { UnreadableError } from '../../../store/rdb/values';
import { MAYFLY } from '../../../store/rdb/versions';
import type { Abilities } from '../../offers/replication';
import type { ClusterNode } from '../topology/node';
import type { Context } from './host';
import { KeyCommands } from './key-commands';
import { askAbilities, connectTo } from './node-channel';
import { Outflow, UnfitWrite } from './outflow';
import { SlotSnapshot } from './slot-snapshot';
import type { Attempt, Fail, Task } from './task';

export const HANDOFF = 'slot handoff';

const CHUNK_BYTES = 256 * 1024;

export class Export implements Attempt {
  private snapshotClient: Client | undefined = undefined;
  private probe: Channel | undefined = undefined;
  /** Undefined for Mayfly, which says so itself if it cannot take something. */
  private abilities: Abilities | undefined = undefined;
  private snapshot: SlotSnapshot | undefined = undefined;
  private outflow: Outflow | undefined = undefined;
  private readonly out: ReplyWriter;
  /** In elapsed milliseconds: when the attempt began, when the destination last made progress, and the two below. */
  private readonly beganAt: number;
  private heardAt: number;
  private caughtUpAt = Infinity;
  private pausedAt = Infinity;
  private isOver = false;
  private hasFailed = false;

  /** `main` is the client that asked for the slots. */
  constructor(
    private readonly context: Context,
    private readonly task: Task,
    private readonly destination: ClusterNode,
    private readonly main: Client,
    private readonly fail: Fail,
  ) {
    const { engine } = context;
    this.out = new ReplyWriter(engine.blocks);
    this.beganAt = this.heardAt = engine.clock.elapsedMs();
    // For the limits of its output, and so that no pause holds up its reports.
    main.kind = 'replica';
    engine.hooks.reset.add(this.noteLoss);
  }

  /** The client gets its reply with the snapshot. */
  sendSnapshotTo(client: Client): void {
    client.kind = 'replica';
    this.snapshotClient = client;
    this.task.state = 'wait-bgsave-start';
    this.sendSnapshot(client).catch(this.abort);
  }

  acknowledge(client: Client, hasCaughtUp: boolean, appliedBytes: number): void {
    const { config, clock } = this.context.engine;
    if (client !== this.main || !this.outflow || this.hasFailed) return;
    this.heardAt = clock.elapsedMs();
    if (hasCaughtUp) this.caughtUpAt = Math.min(this.caughtUpAt, this.heardAt);
    const isNear =
      this.outflow.sentBytes - appliedBytes <= config.get('cluster-slot-migration-handoff-max-lag-bytes');
    if (isNear && this.task.state === 'send-stream') this.handOff();
  }

  tick(): void {
    const { engine, replication } = this.context;
    const now = engine.clock.elapsedMs();
    const drainMs = Math.max(
      engine.config.get('cluster-slot-migration-sync-buffer-drain-timeout'),
      2 * (this.caughtUpAt - this.beganAt),
    );
    if (this.task.state === 'stream-eof') {
      if (now - this.pausedAt >= engine.config.get('cluster-slot-migration-write-pause-timeout'))
        this.fail('Server paused timeout');
    } else if (now - this.heardAt > replication.timeoutMs) this.fail('Main channel - Connection timeout');
    else if (now - this.caughtUpAt > drainMs) this.fail('Sync buffer drain timeout');
  }

  end(): void {
    const { hooks, pause } = this.context.engine;
    this.isOver = true;
    hooks.reset.toggle(this.noteLoss, false);
    this.probe?.close();
    this.snapshot?.end();
    this.outflow?.end();
    this.out.release();
    for (const client of [this.main, this.snapshotClient]) client?.disconnect();
    pause.end(HANDOFF);
  }

  private async sendSnapshot(client: Client): Promise<void> {
    const { context, out } = this;
    const { engine } = context;
    this.probe = connectTo(this.destination, 'the destination', context);
    this.abilities = await askAbilities(this.probe, context);
    this.probe.close();
    while (!this.isOver && !this.hasFailed && this.task.snapshotState !== 'completed') {
      await inTurn(engine, () => this.isOver || this.hasFailed || this.writeSome());
      if (out.length > 0 && !this.hasFailed) {
        const chunk = out.block.bytes.subarray(0, out.length);
        out.release(false);
        await new Promise<void>((resolve) => client.link?.send([chunk], resolve));
      }
      this.heardAt = engine.clock.elapsedMs();
      await nextTurn(engine.clock);
    }
  }

  private writeSome(): void {
    const { task, out } = this;
    const snapshot = this.snapshot ?? this.beginSnapshot();
    let hasMore = true;
    runSlice(this.context.engine.clock, () => {
      hasMore = snapshot.step();
      return hasMore && out.length < CHUNK_BYTES;
    });
    if (hasMore) return;
    out.texts(['CLUSTER', 'SYNCSLOTS', 'SNAPSHOT-EOF']);
    Object.assign(task, { state: 'send-stream', snapshotState: 'completed' });
  }

  private beginSnapshot(): SlotSnapshot {
    const { context, task, out, abilities } = this;
    out.simple('SLOTSSNAPSHOT');
    const { libraries = [] } = context.engine.modules.saveSnapshot();
    if (libraries.length > 0)
      out.texts(['FUNCTION', 'RESTORE', Slice.of(dumpLibraries(libraries)).toString(), 'REPLACE']);
    const snapshot = new SlotSnapshot(
      context,
      task.slots,
      new KeyCommands(out, abilities?.audience ?? MAYFLY),
      this.abort,
    );
    const isStreamed = (slot: number): boolean => task.slots.has(slot) && snapshot.hasBegun(slot);
    this.snapshot = snapshot;
    this.outflow = new Outflow(context, this.main, abilities, isStreamed, this.abort);
    Object.assign(task, { state: 'send-bulk-and-stream', snapshotState: 'rdbchannel-transfer' });
    return snapshot;
  }

  private handOff(): void {
    const { pause, clock, keyspace } = this.context.engine;
    Object.assign(this.task, { state: 'stream-eof', pausedAt: keyspace.now });
    this.pausedAt = clock.elapsedMs();
    this.outflow?.end();
    this.main.reply.texts(['CLUSTER', 'SYNCSLOTS', 'STREAM-EOF']);
    pause.begin(HANDOFF, 'write');
  }

  /** The destination closes each connection when it has had that one's end mark. */
  private readonly noteLoss = (client: Client): void => {
    const { state, snapshotState } = this.task;
    if (
      client === this.main
        ? state !== 'stream-eof'
        : client === this.snapshotClient && snapshotState !== 'completed'
    )
      this.abort(new Error('the destination has closed a connection'));
  };

  /** May be called in the middle of a write, so the task fails a moment later. No end mark is sent meanwhile. */
  private readonly abort = (error: unknown): void => {
    if (this.isOver || this.hasFailed) return;
    const { engine } = this.context;
    this.hasFailed = true;
    const isUnfit = error instanceof UnreadableError || error instanceof UnfitWrite;
    const cause = isUnfit
      ? `${reasonOf(error)}, and the destination is ${this.abilities?.name}`
      : reasonOf(error);
    const reason = toByteString(`The slots cannot be sent: ${cause}`);
    if (isUnfit) this.task.refusal = reason;
    queueMicrotask(() => engine.turn(() => this.isOver || this.fail(reason)));
  };
}
