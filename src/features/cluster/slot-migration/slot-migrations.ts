// Atomic migration of slots, as Redis 8.4 and later do it. A node has one task at a time, as destination or as source.
// The destination leads: it tries again each second until the task completes or is cancelled.

import { ReplyError } from '../../../base/errors';
import type { Timer } from '../../../base/time/clock';
import type { Client } from '../../../engine/client';
import type { ClusterNode } from '../topology/node';
import type { Topology } from '../topology/topology';
import { Export, HANDOFF } from './export';
import type { Context } from './host';
import { Import } from './import';
import { Notice } from './notice';
import { refuseSetSlot, sourceOf } from './rules';
import type { SlotRanges } from './slot-ranges';
import { Task } from './task';

const TICK_MS = 100;
const RETRY_MS = 1000;
const ID_BYTES = 20;

const NOT_READY = new ReplyError('NOTREADY Cluster is not ready to migrate slots');

export class SlotMigrations {
  /** It may have failed, and wait for another attempt. */
  task: Task | undefined = undefined;
  attempt: Import | Export | undefined = undefined;
  /** The latest first. */
  readonly endedTasks: Task[] = [];
  readonly notice: Notice;
  /** The node that each client has said it is. */
  readonly callers = new WeakMap<Client, ClusterNode>();
  readonly topology: Topology;
  private ticker: Timer | undefined = undefined;
  private failedAt = -Infinity;

  constructor(readonly context: Context) {
    const { engine, routing, acl } = context;
    const { topology, infoExtras } = routing.member;
    const { hooks } = topology;
    this.topology = topology;
    this.notice = new Notice(context);
    acl.admitNodes(() => topology.secret);
    infoExtras.add((fields) => Object.assign(fields, this.info));

    hooks.roleChanged.add(() => this.followRole());
    hooks.ownersChanged.add(() => this.followOwners());
    hooks.nodeRemoved.add(
      ({ id }) => [this.task?.sourceId, this.task?.destinationId].includes(id) && this.cancel('node deleted'),
    );
    hooks.settingSlot.add((slot) => refuseSetSlot(slot, this.task, routing));
    hooks.resetting.add(() => this.cancel('CLUSTER RESET'));
    engine.pause.changed.add(() => this.followPauses());
    engine.keyspace.hooks.replaced.add(() => this.cancel('a flush of the database'));
    routing.trimmer.slotDone.add(() => this.withdrawNotice());
  }

  /** Returns the task's ID. */
  startImport(ranges: SlotRanges): string {
    const { engine } = this.context;
    const { myself } = this.topology;
    const source = sourceOf(ranges, this.topology, this.task);
    if (source === myself) throw new ReplyError('ERR this node is already the owner of the slot range');
    if (this.task && this.task.state !== 'failed')
      throw new ReplyError('ERR another ASM task is already in progress');
    this.cancel('new import requested');
    const id = engine.random.secret(ID_BYTES).toString('hex');
    this.open(new Task(id, 'import', ranges, source.id, myself.id, engine.keyspace.now));
    queueMicrotask(() => engine.turn(() => this.tryImport()));
    return id;
  }

  startExport(client: Client, id: string, ranges: SlotRanges): void {
    const { engine, routing } = this.context;
    const { myself } = this.topology;
    if (sourceOf(ranges, this.topology, this.task) !== myself)
      throw new ReplyError('ERR This node is not the owner of the slots');
    const destination = this.callers.get(client);
    if (!destination?.isPrimary)
      throw new ReplyError(`ERR Destination node ${destination?.id ?? '(unnamed)'} is not a master`);
    if (this.task && this.task.state !== 'failed')
      throw new ReplyError('ERR Another ASM task is already in progress');
    // Replicas remember one notice only, so the last task must be cleared up.
    if (engine.pause.isActive || routing.trimmer.isBusy) throw NOT_READY;
    const isRetry =
      this.task?.id === id &&
      this.task.destinationId === destination.id &&
      `${this.task.ranges}` === `${ranges}`;
    if (!isRetry) this.cancel('new migration requested');
    const task = this.task ?? new Task(id, 'migrate', ranges, myself.id, destination.id, engine.keyspace.now);
    if (task.refusal) throw new ReplyError(`ERR ${task.refusal}`);
    if (isRetry) task.retries++;
    else task.startedAt = task.createdAt;
    this.open(task);
    this.begin(task, 'wait-rdbchannel', new Export(this.context, task, destination, client, this.fail));
  }

  /** Returns whether there was a task. */
  cancel(cause: string): boolean {
    const { task } = this;
    if (!task) return false;
    this.fail(`Cancelled due to ${cause}`);
    this.close(task, 'canceled');
    return true;
  }

  stop(): void {
    this.ticker?.cancel();
    this.endAttempt();
    this.task = undefined;
  }

  private get info(): Record<string, number> {
    const { counts, isBusy } = this.context.routing.trimmer;
    return {
      cluster_slot_migration_active_tasks: Number(
        this.attempt !== undefined || this.task?.operation === 'import',
      ),
      cluster_slot_migration_active_trim_running: Number(isBusy),
      cluster_slot_migration_active_trim_current_job_keys: counts.keys,
      cluster_slot_migration_active_trim_current_job_trimmed: counts.trimmedKeys,
      cluster_slot_migration_stats_active_trim_started: counts.started,
      cluster_slot_migration_stats_active_trim_completed: counts.completed,
      cluster_slot_migration_stats_active_trim_cancelled: counts.cancelled,
    };
  }

  private open(task: Task): void {
    const { engine } = this.context;
    this.task = task;
    this.failedAt = -Infinity;
    this.ticker ??= engine.clock.every(TICK_MS, () => engine.turn(() => this.tick()));
  }

  private tick(): void {
    if (this.attempt) this.attempt.tick();
    else this.tryImport();
  }

  private tryImport(): void {
    const { task, context, topology } = this;
    const { engine, routing } = context;
    if (task?.operation !== 'import' || this.attempt || engine.clock.elapsedMs() - this.failedAt < RETRY_MS)
      return;
    routing.trimStrays([...task.slots]);
    if (routing.trimmer.isBusy || engine.pause.isActive) return;
    let source: ClusterNode;
    try {
      source = sourceOf(task.ranges, topology);
    } catch (error) {
      return void this.cancel((error as ReplyError).message.replace(/^ERR /, ''));
    }
    if (task.state === 'failed') task.retries++;
    Object.assign(task, { sourceId: source.id, startedAt: engine.keyspace.now });
    this.begin(task, 'connecting', new Import(context, task, source, this.fail, () => this.takeOver(task)));
  }

  private begin(task: Task, state: Task['state'], attempt: Import | Export): void {
    Object.assign(task, { state, snapshotState: 'none' });
    this.attempt = attempt;
    this.notice.give(task);
    this.log('info', task, 'has begun');
  }

  private takeOver(task: Task): void {
    task.state = 'takeover';
    this.topology.claim(task.slots);
    this.complete(task);
  }

  private complete(task: Task): void {
    task.lastError = '';
    this.endAttempt();
    this.close(task, 'completed');
    this.notice.give(task);
    this.withdrawNotice();
    this.log('info', task, 'is complete');
  }

  private readonly fail = (reason: string): void => {
    const { engine, routing } = this.context;
    const task = this.task as Task;
    task.lastError = `${reason} (state: ${task.state}, rdb_channel_state: ${task.snapshotState})`;
    task.state = 'failed';
    this.failedAt = engine.clock.elapsedMs();
    this.log('warn', task, `has failed: ${task.lastError}`);
    if (!this.endAttempt()) return;
    this.notice.give(task);
    if (task.operation === 'import' && this.topology.myself.isPrimary) {
      routing.trimmer.trim(task.slots);
      routing.trimmer.finish([...task.slots].filter((slot) => routing.unserved.isServed(slot)));
    }
    this.withdrawNotice();
  };

  /** Returns whether there was one. */
  private endAttempt(): boolean {
    const { attempt } = this;
    this.attempt = undefined;
    attempt?.end();
    return attempt !== undefined;
  }

  private close(task: Task, state: 'completed' | 'canceled'): void {
    const { config, keyspace } = this.context.engine;
    Object.assign(task, { state, endedAt: keyspace.now });
    this.task = undefined;
    this.endedTasks.unshift(task);
    this.endedTasks.splice(config.get('cluster-slot-migration-max-archived-tasks'));
    this.ticker?.cancel();
    this.ticker = undefined;
  }

  private withdrawNotice(): void {
    if (!this.attempt && !this.context.routing.trimmer.isBusy) this.notice.withdraw();
  }

  /** A pause promises that no write comes, and that no slot changes hands. */
  private followPauses(): void {
    const { pause, dispatcher, effects } = this.context.engine;
    if (!this.attempt || pause.reasons.every((it) => it === HANDOFF)) return;
    this.cancel('client pause requested');
    // A manual failover is about to tell its replica where the stream ends.
    if (dispatcher.depth === 0) effects.endUnit();
  }

  /** A source that has given away its last slot may become a replica by that, and has completed all the same. */
  private followRole(): void {
    this.followOwners();
    if (this.topology.myself.isReplica) return void this.cancel('switching to replica');
    this.notice.clearUp();
    this.withdrawNotice();
  }

  private followOwners(): void {
    const { task } = this;
    if (!task || task.state === 'takeover') return;
    const { owners, myself } = this.topology;
    const slots = [...task.slots];
    if (task.state === 'stream-eof' && slots.every((slot) => owners[slot]?.id === task.destinationId))
      this.complete(task);
    else if (slots.some((slot) => (owners[slot] === myself) === (task.operation === 'import')))
      this.cancel('slots configuration updated');
  }

  private log(
    level: 'info' | 'warn',
    { operation, id, ranges, sourceId, destinationId }: Task,
    news: string,
  ): void {
    const move = operation === 'import' ? `from ${sourceId}` : `to ${destinationId}`;
    this.context.engine.log[level](`The migration ${id} of the slots ${ranges} ${move} ${news}`);
  }
}
