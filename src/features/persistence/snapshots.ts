import { nextTurn, runSlice, SLICE_MS } from '../../base/time/slices';
import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Args } from '../../resp/args';
import type { Entry } from '../../store/entries/entry';
import { LiveSnapshot } from '../../store/rdb/live-snapshot';
import { type AuxFields, type SnapshotOptions, SnapshotWriter, writeSnapshot } from '../../store/rdb/records';
import { audiencesFor, MAYFLY } from '../../store/rdb/versions';
import type { SnapshotTaking, SnapshotTarget } from '../offers/persistence';
import type { TransactionsOffer } from '../offers/transactions';
import type { Host } from './host';
import { Pace } from './pace';
import { WarmUp } from './warm-up';

/** How many chunks the scan may get ahead of its target. */
const MAX_CHUNKS_AHEAD = 8;
/** Deadlines come first: while expiry has work left, the scan gets this much time for each slice of that. */
const YIELDING_SLICE_MS = 0.1;
const BARE: SnapshotOptions = {
  audiences: [MAYFLY],
  aux: {},
  libraries: [],
  compresses: false,
  checksums: true,
  keepsUse: false,
};

/** Hands chunks to a target one at a time. */
class Delivery {
  ahead = 0;
  last: Promise<void> = Promise.resolve();

  constructor(
    private readonly target: SnapshotTarget,
    private readonly control: AbortController,
    private readonly onProgress: () => void,
  ) {}

  send(chunk: Buffer): void {
    this.ahead++;
    this.last = this.last.then(async () => {
      try {
        if (!this.control.signal.aborted) await this.target.write(chunk);
      } catch (error) {
        this.control.abort(error);
      }
      this.ahead--;
      this.onProgress();
    });
  }
}

/** Takes snapshots of all the data, for files, replicas and embedders. */
export class Snapshots implements SnapshotTaking {
  isRunning = false;
  /** The one that is being streamed. */
  current: LiveSnapshot | undefined;
  private readonly controls = new Set<AbortController>();
  /** Those that wait for `current` to end. */
  private readonly queue: (() => void)[] = [];
  private readonly warmUp: WarmUp;
  private isBusy = false;
  private isStopped = false;
  private hasPostponed = false;
  private wake: (() => void) | undefined;

  constructor(
    private readonly engine: Host,
    private readonly transactions: TransactionsOffer,
  ) {
    this.warmUp = new WarmUp(engine);
  }

  /** Writes a snapshot before it returns. */
  writeNow(emit: (chunk: Buffer) => void, aux?: AuxFields): void {
    if (this.engine.suspension.client) throw new Error('a script is in the middle of its work');
    writeSnapshot(this.engine.keyspace, this.options({ aux }), emit);
  }

  toBuffer(aux?: AuxFields): Buffer {
    const chunks: Buffer[] = [];
    this.writeNow((chunk) => chunks.push(chunk), aux);
    return Buffer.concat(chunks);
  }

  withoutKeys(hasModuleData: boolean): Buffer[] {
    const { keyspace, modules } = this.engine;
    const writer = new SnapshotWriter(
      keyspace,
      {
        ...BARE,
        ...(hasModuleData && modules.saveSnapshot()),
        aux: {},
        auxRecords: [],
      },
      MAYFLY,
    );
    const chunks: Buffer[] = [];
    writer.sign();
    writer.end();
    for (let chunk = writer.nextChunk(); chunk; chunk = writer.nextChunk()) chunks.push(chunk);
    return chunks;
  }

  stream(begin: () => SnapshotTarget, signal?: AbortSignal): Promise<void> {
    const control = new AbortController();
    const abort = (): void => control.abort(signal?.reason);
    return new Promise<void>((resolve, reject) => {
      if (this.isStopped) throw new Error('The server has stopped');
      signal?.throwIfAborted();
      signal?.addEventListener('abort', abort);
      this.controls.add(control);
      control.signal.addEventListener('abort', () => {
        reject(control.signal.reason);
        this.wake?.();
      });
      this.queue.push(() => this.run(begin, control).then(resolve, reject));
      if (!this.isBusy) this.startNext();
    }).finally(() => {
      signal?.removeEventListener('abort', abort);
      this.controls.delete(control);
    });
  }

  stop(): void {
    this.isStopped = true;
    for (const control of this.controls) control.abort(new Error('The server has stopped'));
  }

  private options({ aux, audience, isUncompressed }: Omit<SnapshotTarget, 'write'>): SnapshotOptions {
    const { config, modules } = this.engine;
    const saved = modules.saveSnapshot();
    return {
      ...BARE,
      ...saved,
      aux: { ...saved.aux, ...aux },
      audiences: audience ? [audience] : audiencesFor(config.get('rdb-dialect')),
      compresses: config.get('rdbcompression') && !isUncompressed,
      checksums: config.get('rdbchecksum'),
    };
  }

  private startNext(): void {
    const start = this.queue.shift();
    this.isBusy = start !== undefined;
    start?.();
  }

  private async run(begin: () => SnapshotTarget, control: AbortController): Promise<void> {
    let delivery: Delivery;
    try {
      while (this.engine.suspension.client) await new Promise<void>((resolve) => this.engine.turn(resolve));
      control.signal.throwIfAborted();
      const target = begin();
      delivery = new Delivery(target, control, () => this.wake?.());
      await this.scan(new LiveSnapshot(this.engine.keyspace, this.options(target)), delivery, control);
    } finally {
      queueMicrotask(() => this.startNext());
    }
    await delivery.last;
  }

  private async scan(snapshot: LiveSnapshot, delivery: Delivery, control: AbortController): Promise<void> {
    const { clock, dispatcher, keyspace } = this.engine;
    this.current = snapshot;
    this.setRunning(true);
    keyspace.expedite = this.expedite;
    dispatcher.guards.toggle(Stage.Pause, this.guard, true);
    try {
      await this.feed(snapshot, delivery, control.signal);
    } catch (error) {
      control.abort(error);
    }
    this.current = undefined;
    keyspace.expedite = undefined;
    dispatcher.guards.toggle(Stage.Pause, this.guard, false);
    snapshot.abandon();
    this.releasePostponed();
    const restoreMarks = (): boolean => {
      snapshot.step();
      return !snapshot.isScanned;
    };
    while (!this.isStopped && runSlice(clock, restoreMarks)) await nextTurn(clock);
    this.setRunning(false);
  }

  private setRunning(on: boolean): void {
    this.isRunning = on;
    // Even a quick write may have to save a large value first.
    this.engine.dispatcher.timeEverything('snapshot', on);
  }

  private async feed(snapshot: LiveSnapshot, delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { clock } = this.engine;
    const mustWait = (): boolean => delivery.ahead >= MAX_CHUNKS_AHEAD && !snapshot.isExpediting;
    const pace = new Pace(this.engine, 'rdb-key-save-delay');
    let isDone = false;
    const step = (): boolean => {
      const hasRoom = delivery.ahead < MAX_CHUNKS_AHEAD;
      if (hasRoom && snapshot.prepareChunk()) return true;
      const chunk = hasRoom ? snapshot.nextChunk() : undefined;
      if (chunk) delivery.send(chunk);
      else if (hasRoom && snapshot.isScanned) isDone = true;
      else snapshot.step();
      return !isDone && !mustWait();
    };
    while (!isDone) {
      if (mustWait() && !signal.aborted) await this.woken();
      await this.warmUp.beforeSlice(snapshot.isSurveying ? 'survey' : 'writing', snapshot.isExpediting);
      signal.throwIfAborted();
      runSlice(clock, step, this.isExpiryBehind ? YIELDING_SLICE_MS : SLICE_MS);
      if (!snapshot.isExpediting) this.releasePostponed();
      await pace.keep(snapshot.writtenKeys, () => signal.aborted || snapshot.isExpediting);
    }
  }

  private get isExpiryBehind(): boolean {
    const { expiry, nextDeadline, storage } = this.engine.keyspace;
    const canRun = expiry.isActive && !expiry.isHeld && !expiry.isWaiting;
    return canRun && nextDeadline <= storage.dueThrough && !this.current?.isExpediting;
  }

  private woken(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private releasePostponed(): void {
    if (this.hasPostponed) this.engine.resumePostponed();
    this.hasPostponed = false;
  }

  private readonly expedite = (entry: Entry): boolean => {
    if (!this.current?.expedite(entry)) return false;
    this.wake?.();
    return true;
  };

  /** A write to a huge value that is not saved yet waits for that, so that no other client has to. */
  private readonly guard: Guard = (client, command, args) => {
    if (client.kind !== 'normal' || !this.wouldStall(client, command, args)) return;
    this.hasPostponed = true;
    return 'postpone';
  };

  private wouldStall(client: Client, command: Command, args: Args): boolean {
    const { transaction, wait } = client;
    // A blocked command that runs again, or one inside EXEC, cannot be put off.
    if (wait || transaction?.isRunning) return false;
    if (!transaction) return this.expediteKeys(client, command, args);
    const queue = this.transactions.queueRunBy(client, command);
    return queue?.some((it) => this.expediteKeys(client, it.command, it.args)) ?? false;
  }

  private expediteKeys(client: Client, command: Command, args: Args): boolean {
    if (!(command.flagsFor(client, args) & (Flag.Write | Flag.MayReplicate))) return false;
    const { db } = client;
    const { expiry, storage } = db.keyspace;
    return command.findKeys(args).some(({ index }) => {
      const entry = db.table.find(args.key(index));
      if (!entry) return false;
      const deadline = Math.min(db.table.deadlineOf(entry), db.table.memberDeadlineOf(entry));
      return deadline <= storage.dueThrough ? expiry.mustWait(db, entry) : this.expedite(entry);
    });
  }
}
