import { ReplyError } from '../../base/errors';
import { Hook } from '../../base/hook';
import { nextTurn, runSlice } from '../../base/time/slices';
import { Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Engine } from '../../engine/engine';
import type { InfoFields, Service } from '../../engine/service';
import { ExpiryHold } from '../../store/expiry/expiry';
import { finish, RdbError, type Steps } from '../../store/rdb/format';
import { type Dataset, RdbLoader } from '../../store/rdb/loader';
import { type ByteSource, RdbReader } from '../../store/rdb/reader';
import { FunctionLibraries } from '../scripting/libraries';
import { reasonOf } from './files';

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
export class Loading implements Service {
  /** All the data has been replaced, by a change that is in no stream of writes. */
  readonly installed = new Hook<[aux: ReadonlyMap<string, string>]>();
  private isRefusing = false;
  private isStopped = false;
  private running: { readonly progress: Progress; readonly startedAt: number } | undefined;
  private lastKeyCount = 0;

  constructor(private readonly engine: Engine) {}

  /** While it is set, commands that need data are answered with LOADING, and nothing expires. */
  get isActive(): boolean {
    return this.isRefusing;
  }

  set isActive(on: boolean) {
    this.isRefusing = on;
    this.engine.dispatcher.guards.toggle(Stage.Loading, refuseWhileLoading, on);
    this.engine.keyspace.expiry.hold(ExpiryHold.Loading, on);
  }

  /** Reads in slices, and touches no database. Rejects with an `RdbError`, or on `signal`. */
  async read(source: Buffer | ByteSource, signal?: AbortSignal): Promise<Dataset> {
    const input = new RdbReader(source);
    const loader = this.loaderFor(input);
    await this.run(loader.load(), input, signal);
    return loader.dataset;
  }

  readNow(source: Buffer | ByteSource): Dataset {
    const loader = this.loaderFor(new RdbReader(source));
    finish(loader.load());
    return loader.dataset;
  }

  loaderFor(input: RdbReader): RdbLoader {
    return new RdbLoader(this.engine.keyspace, input, this.engine.config.get('rdbchecksum'));
  }

  /**
   * Replaces all keys and function libraries. Outside a command, call it inside `engine.turn`. If a library does
   * not compile, it throws an `RdbError`, frees the dataset and changes nothing.
   */
  install(dataset: Dataset): void {
    const { keyspace } = this.engine;
    try {
      this.engine.service(FunctionLibraries).restore(dataset.libraries, 'flush');
    } catch (error) {
      dataset.discard();
      throw new RdbError(`a function library does not load: ${reasonOf(error)}`);
    }
    this.lastKeyCount = dataset.keyCount;
    for (const id of dataset.tables.keys()) keyspace.database(id);
    for (const db of keyspace.databases) keyspace.flush(db, dataset.tables.get(db.id));
    dataset.tables.clear();
    this.installed.emit(dataset.aux);
  }

  /** Reads a snapshot, which need not be all of the input, and installs it. */
  *loadAndInstall(input: RdbReader, progress: Progress): Steps {
    const loader = this.loaderFor(input);
    const start = progress.offset;
    for (const step of loader.load()) {
      progress.offset = start + input.offset;
      yield step;
    }
    this.install(loader.dataset);
  }

  /** Does the steps in slices, and logs the progress of a long load. */
  async run(steps: Steps, progress: Progress, signal?: AbortSignal): Promise<void> {
    const { clock, log, keyspace } = this.engine;
    this.running = { progress, startedAt: clock.now() };
    try {
      let reportAt = clock.elapsedMs() + REPORT_INTERVAL_MS;
      while (runSlice(clock, () => !steps.next().done, SLICE_MS)) {
        if (clock.elapsedMs() >= reportAt && progress.size > 0) {
          log.info(`Loading: ${percentOf(progress).toFixed(0)}% of ${progress.size} bytes`);
          reportAt = clock.elapsedMs() + REPORT_INTERVAL_MS;
        }
        await nextTurn(clock);
        keyspace.tick();
        signal?.throwIfAborted();
        if (this.isStopped) throw new Error('The server stopped while it was loading');
      }
    } finally {
      this.running = undefined;
      steps.return();
    }
  }

  stop(): void {
    this.isStopped = true;
  }

  info(section: string): InfoFields | undefined {
    if (section !== 'persistence') return undefined;
    const { running } = this;
    return {
      loading: Number(this.isActive),
      async_loading: Number(running !== undefined && !this.isActive),
      ...(running && {
        loading_start_time: Math.floor(running.startedAt / 1000),
        loading_total_bytes: running.progress.size,
        loading_loaded_bytes: running.progress.offset,
        loading_loaded_perc: percentOf(running.progress).toFixed(2),
      }),
      rdb_last_load_keys_loaded: this.lastKeyCount,
    };
  }
}

function percentOf({ offset, size }: Progress): number {
  return (100 * offset) / Math.max(1, size);
}

const refuseWhileLoading: Guard = (client, command, args) => {
  if (!(command.flagsFor(client, args) & Flag.Loading)) throw LOADING;
};
