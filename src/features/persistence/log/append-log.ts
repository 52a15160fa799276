// The life of the append-only log: opening it, switching it on and off, and rewriting it.
//
// A rewrite starts a new increment and a snapshot at the same moment, and lists the increment at once. When the
// snapshot is on disk, a new manifest makes it the base. At every point the manifest names a whole history.
// While the log is `starting`, there is no history for the increment to follow, so it is listed only at the end.

import { openSync } from 'node:fs';
import { Hook } from '../../../base/hook';
import { nextTurn } from '../../../base/time/slices';
import type { Client } from '../../../engine/client';
import type { Fields } from '../../../engine/modules/declaration';
import { SettingError } from '../../../engine/settings/setting';
import { reasonOf } from '../../../engine/shared/failures';
import { finish, type Steps } from '../../../store/rdb/format';
import type { LogProgress } from '../../offers/persistence';
import type { BeforeReplies } from '../before-replies';
import { dropUnsentReplies, RETRY_MS } from '../disk';
import { renameWithoutPause, replaceFile, replaceFileNow } from '../files';
import type { Host } from '../host';
import type { Parts } from '../parts';
import type { SnapshotHome } from '../received-snapshot';
import { Task } from '../task';
import { Appender } from './appender';
import { LogHealth } from './health';
import { LogFolder } from './log-folder';
import { BASE_AUX, type Part } from './manifest';

const SYNC_INTERVAL_MS = 1000;
const MAX_RETRY_MS = 10 * 60 * 1000;

export class AppendLog implements SnapshotHome, LogProgress {
  readonly advanced: Hook = new Hook();
  readonly task: Task;
  /** Whether a rewrite starts at the next chance. */
  isScheduled = false;
  private state: 'off' | 'starting' | 'on' = 'off';
  private readonly engine: Host;
  private readonly appender: Appender;
  private folder: LogFolder | undefined;
  private readonly health: LogHealth;
  private syncedAt = 0;
  /** The size after the last start or rewrite, and how much had been appended by then. */
  private baseBytes = 0;
  private appendedAtBase = 0;
  private cleaning: Promise<unknown> | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly beforeReplies: BeforeReplies,
  ) {
    const { engine, locks, loading } = parts;
    this.engine = engine;
    this.task = new Task(() => engine.clock.elapsedMs());
    this.health = new LogHealth(engine);
    this.appender = new Appender(engine, locks, () => this.review());
    loading.installed.add(() => this.mend(true));
    engine.effects.log.broken.add((hadWrites) => {
      engine.log.warn('A write could not be logged, so the append-only log is rewritten');
      this.mend(hadWrites);
    });
  }

  get isOn(): boolean {
    return this.state !== 'off';
  }

  get filePrefix(): string {
    return this.engine.config.get('appendfilename');
  }

  get position(): number {
    return this.appender.appendedBytes;
  }

  get pendingBytes(): number {
    return this.appender.pendingBytes;
  }

  positionFor(client: Client): number {
    return this.appender.lastWrites.endFor(client);
  }

  isDurable(position: number): boolean {
    return this.state === 'on' && this.appender.syncedBytes >= position;
  }

  commit(): void {
    if (!this.appender.error) this.appender.commit();
  }

  hurry(): void {
    if (this.engine.config.get('appendfsync') === 'no') return;
    this.commit();
    this.appender.sync();
  }

  /** Throws if the folder is another server's. */
  *lockFolder(): Steps {
    const folder = new LogFolder(this.parts, () => this.lockLost());
    if (folder.path !== this.folder?.path || (this.folder.lock.loss && !this.isOn)) {
      this.folder?.lock.release();
      this.folder = folder;
    }
    yield* this.folder.claim();
  }

  /** Throws if the folder is another server's or its manifest is damaged. */
  openFolder(): LogFolder {
    finish(this.lockFolder());
    const folder = this.folder as LogFolder;
    folder.readManifest();
    return folder;
  }

  /** Goes on with the log that has just been loaded, or starts one from the data if there is none or it `isOutdated`. */
  resume(isOutdated = false): void {
    const folder = this.folder as LogFolder;
    folder.lock.confirm();
    if (!folder.manifest || isOutdated) this.writeBaseNow(folder);
    const last = folder.manifest?.increments.at(-1);
    if (last) this.appender.switchTo(openSync(folder.pathOf(last.name), 'a'));
    else this.startIncrement(folder, true);
    this.appender.flush();
    this.isScheduled = false;
    this.becomeWhole(folder);
  }

  receivingPath(): string {
    const folder = this.folder as LogFolder;
    folder.lock.confirm();
    return folder.receivingPath;
  }

  adopt(path: string): void {
    const { folder } = this;
    if (!this.isOn || path !== folder?.receivingPath) throw new Error('the settings have changed');
    const base = folder.nextPart('base');
    renameWithoutPause(path, folder.pathOf(base.name));
    this.cleaning = folder.replaceAll({ base, increments: [] });
    this.resume();
  }

  /** For a change of the setting. */
  switch(on: boolean): void {
    if (on === this.isOn) return;
    try {
      if (on) this.openFolder();
      else if (!this.appender.error) this.appender.flush();
    } catch (error) {
      throw new SettingError(reasonOf(error));
    }
    if (on) this.startOver();
    else this.suspend();
  }

  /** Stops logging, whatever is pending. */
  suspend(): void {
    this.state = 'off';
    this.isScheduled = false;
    this.health.reset();
    this.task.cancel();
    this.appender.switchTo(undefined);
  }

  /** Leaves files that hold all the data, or throws. */
  flush(): void {
    if (!this.isOn) return;
    this.folder?.lock.confirm();
    if (this.state === 'on' && !this.appender.syncError) return this.appender.flush();
    this.startOver();
    this.resume(true);
  }

  /** The regular work: retrying a write, and the sync of each second. */
  tick(): void {
    const { appender, engine } = this;
    if (!this.isOn) return;
    if (appender.writeError) appender.commit();
    if (appender.syncError) {
      this.health.damage = appender.syncError;
      this.startOver();
      this.isScheduled = this.mayRetry;
    }
    if (engine.clock.elapsedMs() - this.syncedAt < SYNC_INTERVAL_MS) return;
    this.syncedAt = engine.clock.elapsedMs();
    this.hurry();
    this.review();
  }

  /** Whether a rewrite should start now. */
  get isDue(): boolean {
    const { config } = this.engine;
    if (this.task.isRunning || this.health.lockError) return false;
    if (this.isScheduled) return true;
    if (!this.isOn || !this.mayRetry) return false;
    if (this.state === 'starting') return true;
    const percentage = config.get('auto-aof-rewrite-percentage');
    const isLarge = this.currentBytes > config.get('auto-aof-rewrite-min-size');
    return percentage > 0 && isLarge && this.currentBytes >= this.baseBytes * (1 + percentage / 100);
  }

  rewrite(): void {
    this.isScheduled = false;
    this.task.start(
      (signal) => this.writeBase(signal),
      (error) => {
        if (!error) return;
        this.engine.log.warn(`Could not rewrite the append-only log: ${reasonOf(error)}`);
        this.rewriteFailed(error);
      },
    );
  }

  async close(): Promise<void> {
    try {
      this.appender.flush();
    } catch (error) {
      this.engine.log.warn(`The end of the append-only log is lost: ${reasonOf(error)}`);
    }
    this.suspend();
    await Promise.all([this.task.cancel(), this.appender.close()]);
    await this.cleaning;
    this.folder?.lock.release();
  }

  get fields(): Fields {
    const { task } = this;
    return {
      aof_enabled: Number(this.isOn),
      aof_rewrite_in_progress: Number(task.isRunning),
      aof_rewrite_scheduled: Number(this.isScheduled || (this.state === 'starting' && !task.isRunning)),
      aof_last_rewrite_time_sec: task.lastSeconds,
      aof_current_rewrite_time_sec: task.currentSeconds,
      aof_last_bgrewrite_status: task.status,
      aof_rewrites: task.count,
      aof_rewrites_consecutive_failures: task.failures,
      aof_last_write_status: this.health.isFailing ? 'err' : 'ok',
      ...(this.isOn && {
        aof_current_size: this.currentBytes,
        aof_base_size: this.baseBytes,
        aof_pending_rewrite: Number(this.isScheduled),
        aof_buffer_length: this.pendingBytes,
        aof_pending_bio_fsync: Number(this.appender.isSyncing),
        // No write waits for a sync in the background.
        aof_delayed_fsync: 0,
      }),
    };
  }

  private get currentBytes(): number {
    return this.baseBytes + this.appender.writtenBytes - this.appendedAtBase;
  }

  private get mayRetry(): boolean {
    const { task } = this;
    return task.msSinceFailure >= Math.min(MAX_RETRY_MS, RETRY_MS * 2 ** (task.failures - 1));
  }

  /** The files no longer lead to the data. They stay as they are until a rewrite has replaced them. */
  private startOver(): void {
    this.appender.commit();
    this.task.cancel();
    this.state = 'starting';
    this.appender.switchTo(undefined);
    this.isScheduled = true;
  }

  /**
   * The data has changed in a way that the log lacks, so writes wait until it has been rewritten. If a reply is about
   * to acknowledge that change, the rewrite comes first, while all clients wait.
   */
  private mend(isAcknowledged: boolean): void {
    if (!this.isOn) return;
    this.startOver();
    this.health.holdWrites(!this.health.isFailing);
    if (isAcknowledged) this.beforeReplies.add(this.mendNow);
  }

  private readonly mendNow = (): void => {
    try {
      if (this.state === 'starting') this.flush();
    } catch (error) {
      this.task.record(false);
      this.rewriteFailed(error);
    }
  };

  private rewriteFailed(error: unknown): void {
    this.health.rewriteFailed(error);
    if (this.state === 'starting') this.appender.switchTo(undefined);
  }

  /** The files are another server's, so nothing more may go into them. */
  private lockLost(): void {
    this.task.cancel();
    if (!this.isOn) return;
    dropUnsentReplies(this.engine);
    this.health.lockError = this.folder?.lock.loss;
    this.state = 'starting';
    this.health.holdWrites(false);
    this.appender.switchTo(undefined);
  }

  private async writeBase(signal: AbortSignal): Promise<void> {
    const { engine, appender } = this;
    // This leaves the running command, and little for the blocking sync at the change of files to do.
    await Promise.all([nextTurn(engine.clock), appender.syncMost()]);
    signal.throwIfAborted();
    const folder = this.isOn ? (this.folder as LogFolder) : this.openFolder();
    const base = folder.nextPart('base');
    const increments: Part[] = [];
    const stream = (write: (chunk: Buffer) => Promise<void>): Promise<void> =>
      this.parts.snapshots.stream(() => {
        if (this.isOn) increments.push(this.startIncrement(folder, this.state === 'on'));
        return { aux: BASE_AUX, write };
      }, signal);
    await replaceFile(folder.pathOf(base.name), folder.temporaryBasePath, stream, () => {
      folder.lock.confirm();
      signal.throwIfAborted();
    });
    signal.throwIfAborted();
    if (this.state === 'starting') appender.flush();
    this.cleaning = folder.replaceAll({ base, increments });
    if (this.isOn) this.becomeWhole(folder);
    engine.log.info('Rewrote the append-only log');
    await this.cleaning;
  }

  private writeBaseNow(folder: LogFolder): void {
    const base = folder.nextPart('base');
    replaceFileNow(
      folder.pathOf(base.name),
      (write) => this.parts.snapshots.writeNow(write, BASE_AUX),
      folder.lock.confirm,
    );
    this.cleaning = folder.replaceAll({ base, increments: [] });
  }

  private startIncrement(folder: LogFolder, isListed: boolean): Part {
    this.appender.flush();
    const { part, fd } = folder.createIncrement(isListed);
    this.appender.switchTo(fd);
    return part;
  }

  private becomeWhole(folder: LogFolder): void {
    this.state = 'on';
    this.health.damage = undefined;
    this.health.holdWrites(false);
    this.baseBytes = folder.bytes;
    this.appendedAtBase = this.appender.writtenBytes;
    this.review();
  }

  private review(): void {
    this.health.review(this.appender.error, this.isOn);
    this.advanced.emit();
  }
}
