import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ReplyError } from '../../base/errors';
import { Stage } from '../../engine/dispatch/guards';
import type { Fields } from '../../engine/modules/declaration';
import { reasonOf, replyErrorOf } from '../../engine/shared/failures';
import type { Steps } from '../../store/rdb/format';
import { RdbReader } from '../../store/rdb/reader';
import type { AuxFields } from '../../store/rdb/records';
import { dropUnsentReplies, LOGGED_FIELD, RETRY_MS, readFile, refusingWrites, requireFolder } from './disk';
import {
  FileSource,
  renameWithoutPause,
  replaceFile,
  replaceFileNow,
  syncFolder,
  temporaryPathOf,
} from './files';
import type { Host } from './host';
import type { Progress } from './loading';
import { FileLock, InUseError } from './locks/file-lock';
import type { Parts } from './parts';
import type { SnapshotHome } from './received-snapshot';
import { Task } from './task';

const CANNOT_SAVE = new ReplyError(
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.",
);

export interface SavePoint {
  readonly seconds: number;
  readonly changes: number;
}

/** The snapshot file, dump.rdb: saving it on demand and at the save points, and loading it. */
export class DumpFile implements SnapshotHome {
  readonly task: Task;
  /** Unix milliseconds. */
  savedAt: number;
  /** Whether a background save starts at the next chance. */
  isScheduled = false;
  private readonly engine: Host;
  private readonly lock: FileLock;
  private savedChanges = 0;

  constructor(private readonly parts: Parts) {
    const { engine, locks } = parts;
    this.engine = engine;
    this.task = new Task(() => engine.clock.elapsedMs());
    this.savedAt = engine.startedAt;
    this.lock = new FileLock(engine, locks, () => this.lockLost());
    for (const name of ['save', 'stop-writes-on-bgsave-error', 'dir'] as const) {
      engine.config.watch(name, () => this.updateGuard());
    }
  }

  get path(): string {
    return join(requireFolder(this.engine.config), this.engine.config.get('dbfilename'));
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  /** Those in effect: none without a folder. */
  get savePoints(): SavePoint[] {
    const { config } = this.engine;
    const numbers = config.get('dir') === '' ? [] : config.get('save').map(Number);
    return numbers.flatMap((seconds, i) => (i % 2 === 0 ? [{ seconds, changes: numbers[i + 1] }] : []));
  }

  /** At the start, and when the settings change: a server that is going to save must be the only one. */
  *reserve(): Steps {
    try {
      if (this.savePoints.length > 0) yield* this.lock.claimInSteps(this.path);
      else if (this.lock.loss) this.lock.release();
    } catch (error) {
      // A lock that is lost already must not keep the settings from changing.
      if (error instanceof InUseError && error !== this.lock.loss) throw error;
      this.engine.log.warn(`Saving is likely to fail: ${reasonOf(error)}`);
    }
    this.updateGuard();
  }

  /** Replaces the data with the file's. Throws a `LoadError`, with the data as it was. */
  *load(progress: Progress): Steps {
    const { loading } = this.parts;
    yield* readFile(this.path, function* (source) {
      progress.size = source.size;
      yield* loading.loadAndInstall(new RdbReader(source), progress);
    });
    this.markClean();
  }

  /** Whether the file says that it was saved while the log was off. */
  wasSavedUnlogged(): boolean {
    const source = new FileSource(this.path);
    try {
      return this.parts.loading.loaderFor(new RdbReader(source)).readAux().get(LOGGED_FIELD) === 'no';
    } catch {
      return false;
    } finally {
      source.close();
    }
  }

  /** Counts changes toward the save points from here. */
  markClean(): void {
    this.savedChanges = this.engine.keyspace.changes;
  }

  /** Takes the place of a background save. Logs a failure, and throws it. */
  saveNow(): void {
    const { path, engine, task } = this;
    task.cancel();
    task.count++;
    try {
      this.lock.claim(path);
      replaceFileNow(path, (write) => this.parts.snapshots.writeNow(write, this.aux), this.lock.confirm);
    } catch (error) {
      this.logFailure(error);
      throw error;
    }
    task.record(true);
    this.saved(path, engine.keyspace.changes);
    this.updateGuard();
  }

  receivingPath(): string {
    this.lock.claim(this.path);
    return temporaryPathOf(this.path, 'temp-received-');
  }

  adopt(received: string): void {
    const { path } = this;
    if (received !== this.receivingPath()) throw new Error('the settings have changed');
    this.task.cancel();
    renameWithoutPause(received, path);
    syncFolder(dirname(path));
  }

  saveInBackground(): void {
    const { path } = this;
    this.isScheduled = false;
    this.task.start(
      (signal) => this.save(path, signal),
      (error) => {
        if (error) this.logFailure(error);
        this.updateGuard();
      },
    );
  }

  /** Whether a background save should start now. */
  get isDue(): boolean {
    const { clock, keyspace } = this.engine;
    if (this.task.isRunning || this.lock.loss) return false;
    if (this.isScheduled) return true;
    if (this.task.msSinceFailure < RETRY_MS) return false;
    const isReached = ({ seconds, changes }: SavePoint): boolean =>
      keyspace.changes - this.savedChanges >= changes && clock.now() - this.savedAt >= seconds * 1000;
    return this.stopsWrites || this.savePoints.some(isReached);
  }

  async close(): Promise<void> {
    await this.task.cancel();
    this.lock.release();
  }

  get fields(): Fields {
    const { task } = this;
    return {
      rdb_changes_since_last_save: this.engine.keyspace.changes - this.savedChanges,
      rdb_bgsave_in_progress: Number(task.isRunning),
      rdb_last_save_time: Math.floor(this.savedAt / 1000),
      rdb_last_bgsave_status: task.status,
      rdb_last_bgsave_time_sec: task.lastSeconds,
      rdb_current_bgsave_time_sec: task.currentSeconds,
      rdb_saves: task.count,
      rdb_saves_consecutive_failures: task.failures,
    };
  }

  private get aux(): AuxFields {
    return { [LOGGED_FIELD]: this.engine.config.format('appendonly') };
  }

  private get stopsWrites(): boolean {
    const { config } = this.engine;
    return this.task.failures > 0 && this.savePoints.length > 0 && config.get('stop-writes-on-bgsave-error');
  }

  private async save(path: string, signal: AbortSignal): Promise<void> {
    const { engine } = this;
    let changes = 0;
    const stream = (write: (chunk: Buffer) => Promise<void>): Promise<void> =>
      this.parts.snapshots.stream(() => {
        changes = engine.keyspace.changes;
        return { aux: this.aux, write };
      }, signal);
    this.lock.claim(path);
    await replaceFile(path, temporaryPathOf(path, 'temp-background-'), stream, () => {
      this.lock.claim(path);
      signal.throwIfAborted();
    });
    if (!signal.aborted) this.saved(path, changes);
  }

  private saved(path: string, changes: number): void {
    this.savedChanges = changes;
    this.savedAt = this.engine.clock.now();
    this.engine.log.info(`Saved ${path}`);
  }

  private logFailure(error: unknown): void {
    this.engine.log.warn(`Could not save the snapshot: ${reasonOf(error)}`);
  }

  private updateGuard(): void {
    const { engine, lock } = this;
    engine.dispatcher.guards.toggle(
      Stage.Durability,
      this.refuseWrites,
      this.stopsWrites || lock.loss !== undefined,
    );
    engine.outbox.beforeSend.toggle(this.parts.locks.keepUp, this.savePoints.length > 0);
  }

  private lockLost(): void {
    this.task.cancel();
    if (this.savePoints.length === 0) return this.lock.release();
    this.engine.log.warn(`Refusing writes, which could not be saved: ${reasonOf(this.lock.loss)}`);
    dropUnsentReplies(this.engine);
    this.updateGuard();
  }

  private readonly refuseWrites = refusingWrites(() => {
    const { loss } = this.lock;
    return loss ? replyErrorOf(`MISCONF Writes could not be saved: ${loss.message}`) : CANNOT_SAVE;
  });
}
