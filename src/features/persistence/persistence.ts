import { statSync } from 'node:fs';
import { StartupError } from '../../base/errors';
import { Hook } from '../../base/hook';
import type { Timer } from '../../base/time/clock';
import { nextTurn, runSlice } from '../../base/time/slices';
import { Stage } from '../../engine/dispatch/guards';
import type { Fields } from '../../engine/modules/declaration';
import { SettingError } from '../../engine/settings/setting';
import { reasonOf } from '../../engine/shared/failures';
import { finish } from '../../store/rdb/format';
import type { EndOptions, OwnedFile, PersistenceOffer } from '../offers/persistence';
import { BeforeReplies } from './before-replies';
import { MEMORY_ONLY } from './disk';
import { DumpFile } from './dump-file';
import type { Host, Offers } from './host';
import { Loading } from './loading';
import { Locks } from './locks/locks';
import { AppendLog } from './log/append-log';
import { loadLog } from './log/load';
import { ownFile } from './owned-file';
import type { Parts } from './parts';
import { ReceivedSnapshot } from './received-snapshot';
import { Snapshots } from './snapshots';
import { describeRisk, restoreData } from './startup';

const TICK_MS = 100;
/** No child process is ever made, so no page is copied on a write. */
const WITHOUT_FORK: Fields = {
  current_cow_peak: 0,
  current_cow_size: 0,
  current_cow_size_age: 0,
  rdb_last_cow_size: 0,
  aof_last_cow_size: 0,
  module_fork_in_progress: 0,
  module_fork_last_cow_size: 0,
};

/** The data's life on disk: loading at the start, saving and logging while the server runs, and its end. */
export class Persistence implements PersistenceOffer, Parts {
  readonly starting: Hook = new Hook();
  readonly dump: DumpFile;
  readonly log: AppendLog;
  readonly snapshots: Snapshots;
  readonly loading: Loading;
  readonly locks: Locks;
  private readonly beforeReplies: BeforeReplies;

  private phase: 'starting' | 'running' | 'ended' = 'starting';
  private folder = '';
  private ticker: Timer | undefined;

  constructor(
    readonly engine: Host,
    { transactions }: Offers,
  ) {
    this.snapshots = new Snapshots(engine, transactions);
    this.loading = new Loading(engine);
    this.locks = new Locks(engine);
    this.dump = new DumpFile(this);
    this.beforeReplies = new BeforeReplies(engine);
    this.log = new AppendLog(this, this.beforeReplies);

    // The sockets may open before `start` is called.
    this.loading.isActive = engine.config.get('dir') !== '';
  }

  get hasSavePoints(): boolean {
    return this.dump.savePoints.length > 0;
  }

  get fields(): Fields {
    const snapshot = this.snapshots.current;
    return {
      ...this.loading.fields,
      ...WITHOUT_FORK,
      current_fork_perc: (snapshot?.totalKeys
        ? (100 * snapshot.writtenKeys) / snapshot.totalKeys
        : 0
      ).toFixed(2),
      current_save_keys_processed: snapshot?.writtenKeys ?? 0,
      current_save_keys_total: snapshot?.totalKeys ?? 0,
      ...this.dump.fields,
      ...this.log.fields,
    };
  }

  async start(): Promise<void> {
    const { engine, dump, log } = this;
    const { config } = engine;
    try {
      this.useFolder(config.get('dir'));
      this.starting.emit();
      if (this.folder !== '') await this.restore();
      else if (config.get('appendonly')) throw new Error(`appendonly: ${MEMORY_ONLY}`);
      else if (config.get('preload-file')) throw new Error(`preload-file: ${MEMORY_ONLY}`);
    } catch (error) {
      throw new StartupError(reasonOf(error));
    }
    this.phase = 'running';
    config.watch('dir', (folder) => this.useFolder(folder));
    for (const name of ['dir', 'dbfilename', 'save'] as const) config.watch(name, () => this.reserveDump());
    config.watch('appendonly', (on) => {
      if (on && this.folder === '') throw new SettingError(MEMORY_ONLY);
      log.switch(on);
      this.startDueWork();
    });
    engine.log.info(describeRisk(engine, dump));
  }

  end({ save = this.hasSavePoints, force = false }: EndOptions = {}): void {
    const { engine, dump, log } = this;
    if (this.phase === 'ended') return;
    const attempt = (action: () => void): void => {
      try {
        action();
      } catch (error) {
        const message = `The data could not be saved: ${reasonOf(error)}`;
        engine.log.warn(force ? message : `Not shutting down. ${message}`);
        if (!force) throw new Error(message, { cause: error });
      }
    };
    // Data that is half loaded must not replace the files that it comes from.
    if (this.phase === 'running') {
      attempt(() => log.flush());
      if (save) attempt(() => dump.saveNow());
    }
    this.phase = 'ended';
    dump.task.cancel();
    log.suspend();
    engine.dispatcher.guards.toggle(Stage.Availability, () => 'postpone', true);
    engine.hooks.shutdown.emit();
  }

  ownFile(path: string): OwnedFile {
    return ownFile(this, path);
  }

  forgetFlushed(): void {
    if (this.phase !== 'running') return;
    this.dump.task.cancel();
    if (this.hasSavePoints) this.beforeReplies.add(this.saveFlushed);
  }

  async receive(chunks: Buffer[], signal: AbortSignal): Promise<() => void> {
    const { dump, log } = this;
    const home = log.isOn ? log : dump.savePoints.length > 0 && dump;
    const received = home ? new ReceivedSnapshot(home, chunks, signal, this.engine.log) : undefined;
    await received?.written;
    return () => {
      const isSaved = received?.keep() && home === dump;
      if (isSaved || dump.savePoints.length === 0) return;
      dump.task.cancel();
      dump.isScheduled = true;
    };
  }

  /** Replaces the data with the log's, and switches the log off if that fails. */
  reloadLog(): void {
    const { engine, log } = this;
    const wasOn = log.isOn;
    log.flush();
    log.suspend();
    try {
      const { paths } = log.openFolder();
      if (paths.length === 0) throw new Error('there is no append-only log to load');
      finish(loadLog(this, paths, { size: 0, offset: 0 }));
    } catch (error) {
      // Half of the log must not become the start of a new one.
      engine.config.set('appendonly', false);
      throw error;
    }
    if (wasOn) log.resume();
  }

  async stop(): Promise<void> {
    this.phase = 'ended';
    this.ticker?.cancel();
    this.snapshots.stop();
    this.loading.stop();
    await Promise.all([this.dump.close(), this.log.close()]);
  }

  resetStats(): void {
    this.dump.task.count = this.log.task.count = 0;
  }

  private async restore(): Promise<void> {
    const { engine, loading } = this;
    const progress = { size: 0, offset: 0 };
    await loading.run(restoreData(this, this.dump, this.log, progress), progress);
    while (this.phase === 'starting' && this.expireOverdue()) await nextTurn(engine.clock);
    if (this.phase === 'ended') throw new Error('The server was stopped while it was loading');
    engine.turn(() => {
      loading.isActive = false;
    });
  }

  /** What came due while the server was down expires before any client is served. Returns whether more is due. */
  private expireOverdue(): boolean {
    const { engine, loading } = this;
    let hasMore = false;
    engine.turn(() => {
      loading.isActive = false;
      const { expiry, stats } = engine.keyspace;
      const before = stats.expiredKeys;
      hasMore = runSlice(engine.clock, () => expiry.sweepNext() > 0);
      loading.noteExpired(stats.expiredKeys - before);
      loading.isActive = true;
    });
    return hasMore;
  }

  private useFolder(folder: string): void {
    if (folder === this.folder) return;
    if (this.log.isOn || this.log.task.isRunning)
      throw new SettingError('it cannot change while appendonly is on');
    if (folder !== '' && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new SettingError(`No such file or directory: ${folder}`);
    }
    this.folder = folder;
    this.ticker ??= this.engine.clock.every(TICK_MS, () => {
      if (this.phase !== 'running' || this.folder === '') return;
      this.log.tick();
      this.startDueWork();
    });
  }

  private readonly saveFlushed = (): void => {
    try {
      this.dump.saveNow();
    } catch {
      // It is in the server's log, and the flush still counts toward the save points.
    }
  };

  private reserveDump(): void {
    try {
      finish(this.dump.reserve());
    } catch (error) {
      throw new SettingError(reasonOf(error));
    }
  }

  /** One at a time, as they would only queue for the snapshot. */
  private startDueWork(): void {
    const { dump, log, engine } = this;
    if (this.folder === '' || engine.suspension.client || dump.task.isRunning || log.task.isRunning) return;
    if (log.isDue) log.rewrite();
    else if (dump.isDue && engine.dispatcher.depth === 0) engine.turn(() => dump.saveInBackground());
  }
}
