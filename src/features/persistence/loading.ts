import { ReplyError } from '../../base/errors';
import { Hook } from '../../base/hook';
import { nextTurn, runSlice } from '../../base/time/slices';
import { Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Fields, RestorePolicy } from '../../engine/modules/declaration';
import { ExpiryHold } from '../../store/expiry/expiry';
import { finish, type Steps } from '../../store/rdb/format';
import { type Dataset, RdbLoader } from '../../store/rdb/loader';
import { type ByteSource, RdbReader } from '../../store/rdb/reader';
import type { SnapshotLoading } from '../offers/persistence';
import type { Host } from './host';
import { Pace } from './pace';

/** Longer than other slices, since clients get little but LOADING meanwhile. */
const SLICE_MS = 5;
const REPORT_INTERVAL_MS = 2000;

const LOADING = new ReplyError('LOADING Redis is loading the dataset in memory');

/** How far a load is, in bytes. */
export interface Progress {
  size: number;
  offset: number;
}

/** Reads snapshots, puts them in place of the data, and keeps clients away meanwhile. */
export class Loading implements SnapshotLoading {
  readonly installed = new Hook<[aux: ReadonlyMap<string, string>]>();
  private isRefusing = false;
  private isStopped = false;
  private running: { readonly progress: Progress; readonly startedAt: number } | undefined;
  private lastKeyCount = 0;
  private lastExpiredCount = 0;
  /** That of the snapshot that is being read in slices. */
  private growing: Dataset | undefined;

  constructor(private readonly engine: Host) {}

  /** While it is set, commands that need data are answered with LOADING, and nothing expires. */
  get isActive(): boolean {
    return this.isRefusing;
  }

  set isActive(on: boolean) {
    this.isRefusing = on;
    this.engine.dispatcher.guards.toggle(Stage.Readiness, refuseWhileLoading, on);
    this.engine.keyspace.expiry.hold(ExpiryHold.Loading, on);
  }

  async read(source: Buffer | ByteSource, signal?: AbortSignal): Promise<Dataset> {
    const input = new RdbReader(source);
    const loader = this.loaderFor(input);
    this.growing = loader.dataset;
    await this.run(loader.load(), input, signal);
    return loader.dataset;
  }

  readNow(source: Buffer | ByteSource): Dataset {
    const loader = this.loaderFor(new RdbReader(source));
    finish(loader.load());
    return loader.dataset;
  }

  loaderFor(input: RdbReader): RdbLoader {
    const { keyspace, config, modules } = this.engine;
    return new RdbLoader(keyspace, input, config.get('rdbchecksum'), (name) => modules.knowsAuxType(name));
  }

  install(dataset: Dataset, policy: RestorePolicy = 'flush', isBase = false): void {
    const { keyspace, modules } = this.engine;
    try {
      modules.restoreSnapshot(dataset, policy);
    } catch (error) {
      dataset.discard();
      throw error;
    }
    for (const name of dataset.ignoredMetadata)
      this.engine.log.warn(
        `Left out the key metadata of the class '${name}', which its module says may be ignored`,
      );
    this.lastKeyCount = dataset.keyCount;
    this.lastExpiredCount = 0;
    for (const id of dataset.tables.keys()) keyspace.database(id);
    for (const db of keyspace.databases) keyspace.flush(db, dataset.tables.get(db.id));
    dataset.tables.clear();
    this.installed.emit(isBase ? new Map() : dataset.aux);
  }

  /** Keys that came due while the server was down count as expired, and not as loaded. */
  noteExpired(keys: number): void {
    this.lastExpiredCount += keys;
  }

  /** Reads a snapshot and installs it. The base of a log need not be all of the input, and its aux fields are outdated. */
  *loadAndInstall(input: RdbReader, progress: Progress, isBase = false): Steps {
    const loader = this.loaderFor(input);
    this.growing = loader.dataset;
    const start = progress.offset;
    for (const step of loader.load()) {
      progress.offset = start + input.offset;
      yield step;
    }
    this.install(loader.dataset, 'flush', isBase);
  }

  /** Does the steps in slices, and logs the progress of a long load. */
  async run(steps: Steps, progress: Progress, signal?: AbortSignal): Promise<void> {
    const { clock, log, keyspace } = this.engine;
    this.running = { progress, startedAt: clock.now() };
    const pace = new Pace(this.engine, 'key-load-delay');
    try {
      let reportAt = clock.elapsedMs() + REPORT_INTERVAL_MS;
      while (runSlice(clock, () => !steps.next().done, SLICE_MS)) {
        if (clock.elapsedMs() >= reportAt && progress.size > 0) {
          log.info(`Loading: ${percentOf(progress).toFixed(0)}% of ${progress.size} bytes`);
          reportAt = clock.elapsedMs() + REPORT_INTERVAL_MS;
        }
        await nextTurn(clock);
        await pace.keep(this.growing?.keyCount ?? 0, () => this.isStopped || signal?.aborted);
        keyspace.tick();
        signal?.throwIfAborted();
        if (this.isStopped) throw new Error('The server stopped while it was loading');
      }
    } finally {
      this.running = this.growing = undefined;
      steps.return();
    }
  }

  stop(): void {
    this.isStopped = true;
  }

  get fields(): Fields {
    const { running } = this;
    return {
      loading: Number(this.isActive),
      async_loading: Number(running !== undefined && !this.isActive),
      ...(running && {
        loading_start_time: Math.floor(running.startedAt / 1000),
        loading_total_bytes: running.progress.size,
        loading_loaded_bytes: running.progress.offset,
        loading_loaded_perc: percentOf(running.progress).toFixed(2),
        loading_eta_seconds: secondsLeft(running.progress, this.engine.clock.now() - running.startedAt),
      }),
      rdb_last_load_keys_expired: this.lastExpiredCount,
      rdb_last_load_keys_loaded: Math.max(0, this.lastKeyCount - this.lastExpiredCount),
    };
  }
}

function percentOf({ offset, size }: Progress): number {
  return (100 * offset) / Math.max(1, size);
}

function secondsLeft({ offset, size }: Progress, spentMs: number): number {
  return offset === 0 ? 1 : Math.ceil((spentMs * (size - offset)) / offset / 1000);
}

const refuseWhileLoading: Guard = (client, command, args) => {
  if (!(command.flagsFor(client, args) & Flag.Loading)) throw LOADING;
};
