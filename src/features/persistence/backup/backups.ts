// A backup is a log of its own: a snapshot, the writes from that moment until it is sealed, and a manifest. It shares
// no file with the append-only log, so neither holds up or depends on the other.

import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ReplyError } from '../../../base/errors';
import type { Timer } from '../../../base/time/clock';
import { nextTurn } from '../../../base/time/slices';
import { reasonOf } from '../../../engine/shared/failures';
import type { PersistenceOffer } from '../../offers/persistence';
import { requireFolder } from '../disk';
import { removeWithoutPause, replaceFile, replaceFileNow, syncFolder } from '../files';
import { BASE_AUX, formatManifest, type Part, partNamed } from '../log/manifest';
import type { Host } from './host';
import { Increment } from './increment';

const TTL_CHECK_MS = 100;

const IN_PROGRESS = new ReplyError('ERR A backup is already in progress');
const NONE_IN_PROGRESS = new ReplyError('ERR No backup in progress');
const NOTHING_TO_SEAL = new ReplyError('ERR No backup ready to seal');
const NOT_EMPTY = new ReplyError('ERR The backup directory is not empty');

/** Redis's names, and how many of the files are ready in each state. */
const READY_FILES = { idle: 0, pending: 0, snapshotting: 0, incrementing: 1, sealed: 3, failed: 0 };

export class Backups {
  state: keyof typeof READY_FILES = 'idle';
  error = '';
  /** Unix milliseconds, or 0. */
  startedAt = 0;
  sealedAt = 0;
  private readonly base: Part;
  private readonly incrementPart: Part;
  /** Those of the base, the increment and the manifest. */
  private paths: readonly string[] = [];
  private increment: Increment | undefined;
  private control = new AbortController();
  private ttlTimer: Timer | undefined;
  /** What earlier backups still have to close and delete. It never rejects. */
  private unwinding: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Host,
    private readonly persistence: PersistenceOffer,
  ) {
    this.base = partNamed(persistence.log.filePrefix, 'base', 1);
    this.incrementPart = partNamed(persistence.log.filePrefix, 'increment', 1);
    persistence.loading.installed.add(() => this.increment && this.fail('the data was replaced'));
    engine.effects.log.broken.add(() => this.increment && this.fail('a write could not be logged'));
  }

  get isInProgress(): boolean {
    return this.state === 'pending' || this.state === 'snapshotting' || this.state === 'incrementing';
  }

  get readyPaths(): readonly string[] {
    return this.paths.slice(0, READY_FILES[this.state]);
  }

  start(): void {
    const { config, clock } = this.engine;
    if (this.isInProgress) throw IN_PROGRESS;
    const dir = requireFolder(config);
    const folder = join(dir, config.get('backupdirname'));
    if (mkdirSync(folder, { recursive: true })) syncFolder(dir);
    if (readdirSync(folder).length > 0) throw NOT_EMPTY;

    this.reset('pending');
    this.startedAt = clock.now();
    const names = [this.base.name, this.incrementPart.name, `${this.persistence.log.filePrefix}.manifest`];
    this.paths = names.map((name) => join(folder, name));
    this.control = new AbortController();
    const { signal } = this.control;
    this.unwinding = this.unwinding
      .then(() => this.writeBase(signal))
      .catch((error) => signal.aborted || this.fail(reasonOf(error)));
  }

  seal(): void {
    const { config, clock } = this.engine;
    if (this.state !== 'incrementing') throw NOTHING_TO_SEAL;
    try {
      this.increment?.flush();
      const manifest = formatManifest({ base: this.base, increments: [this.incrementPart] });
      replaceFileNow(
        this.paths[2],
        (write) => write(manifest),
        () => {},
      );
    } catch (error) {
      this.fail(reasonOf(error));
      throw error;
    }
    this.closeIncrement();
    this.state = 'sealed';
    this.sealedAt = clock.now();
    this.ttlTimer = clock.every(TTL_CHECK_MS, () => {
      if (clock.now() >= this.sealedAt + (config.get('backup-sealed-ttl') || Infinity) * 1000) this.cleanUp();
    });
  }

  abort(): void {
    if (!this.isInProgress) throw NONE_IN_PROGRESS;
    this.fail('aborted by user');
  }

  cleanUp(): void {
    if (this.isInProgress) throw IN_PROGRESS;
    this.discardFiles();
    this.reset('idle');
  }

  /** A sealed backup stays. */
  async stop(): Promise<void> {
    this.ttlTimer?.cancel();
    if (this.isInProgress) this.fail('the server has stopped');
    await this.unwinding;
  }

  private async writeBase(signal: AbortSignal): Promise<void> {
    // This leaves the running command and its transaction.
    await nextTurn(this.engine.clock);
    signal.throwIfAborted();
    const [basePath, incrementPath] = this.paths;
    const stream = (write: (chunk: Buffer) => Promise<void>): Promise<void> =>
      this.persistence.snapshots.stream(() => {
        this.increment = new Increment(this.engine, incrementPath, (error) => this.fail(reasonOf(error)));
        this.state = 'snapshotting';
        return { aux: BASE_AUX, write };
      }, signal);
    // Beside the folder, which must be empty as soon as the backup is called off.
    await replaceFile(basePath, `${dirname(basePath)}.temp.rdb`, stream, () => signal.throwIfAborted());
    if (!signal.aborted) this.state = 'incrementing';
  }

  private fail(reason: string): void {
    this.engine.log.warn(`The backup has failed: ${reason}`);
    this.control.abort();
    this.closeIncrement();
    this.discardFiles();
    this.state = 'failed';
    this.error = reason;
  }

  private closeIncrement(): void {
    this.unwinding = Promise.all([this.unwinding, this.increment?.close()]);
    this.increment = undefined;
  }

  private discardFiles(): void {
    try {
      for (const path of this.paths) removeWithoutPause(path);
    } catch (error) {
      this.engine.log.warn(`Could not delete the backup: ${reasonOf(error)}`);
    }
    this.paths = [];
  }

  private reset(state: 'idle' | 'pending'): void {
    this.ttlTimer?.cancel();
    this.state = state;
    this.error = '';
    this.startedAt = this.sealedAt = 0;
  }
}
