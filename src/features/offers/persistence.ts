import type { Hook } from '../../base/hook';
import type { Client } from '../../engine/client';
import type { Dataset } from '../../store/rdb/loader';
import type { ByteSource } from '../../store/rdb/reader';
import type { AuxFields } from '../../store/rdb/records';
import type { Audience } from '../../store/rdb/versions';

export interface SnapshotTarget {
  readonly aux?: AuxFields;
  /** In place of those of files. If it cannot read a value, the snapshot ends before its first chunk, with an `UnreadableError`. */
  readonly audience?: Audience;
  readonly isUncompressed?: boolean;
  /** Owns the chunk. It gets no other until its promise is settled, and a rejection ends the snapshot. */
  write(chunk: Buffer): Promise<void> | void;
}

/** Takes snapshots of all the data. */
export interface SnapshotTaking {
  /** Whether one is under way, and so may be in the middle of a value. */
  readonly isRunning: boolean;
  /**
   * Streams a snapshot of one moment while commands go on. `begin` is called at that moment: before this returns,
   * unless another snapshot or a busy script must end first. So never call this from a write or a transaction.
   * Resolves when the target has taken the last chunk. Rejects if it fails, on `signal`, or if the server stops.
   */
  stream(begin: () => SnapshotTarget, signal?: AbortSignal): Promise<void>;
  /** A snapshot with no keys: of what modules keep, or of nothing. */
  withoutKeys(hasModuleData: boolean): Buffer[];
}

export interface SnapshotLoading {
  /** All the data has been replaced, by a change that is in no stream of writes. The base of a log comes without its aux fields. */
  readonly installed: Hook<[aux: ReadonlyMap<string, string>]>;
  /** Reads in slices, and touches no database. Rejects with an `RdbError`, or on `signal`. */
  read(source: Buffer | ByteSource, signal?: AbortSignal): Promise<Dataset>;
  /**
   * Replaces all keys, and what modules keep. Outside a command, call it inside `engine.turn`. If a module refuses
   * its share, it throws an `RdbError`, frees the dataset and changes nothing.
   */
  install(dataset: Dataset): void;
}

export interface LogProgress {
  readonly isOn: boolean;
  /** How the names of its files start. */
  readonly filePrefix: string;
  /** More of the log is on disk, or its state has changed. */
  readonly advanced: Hook;
  /** A position in the stream of writes: behind all that have been made. */
  readonly position: number;
  /** The position behind a client's own writes. */
  positionFor(client: Client): number;
  /** Whether all writes before a position would survive a power cut. */
  isDurable(position: number): boolean;
  /** Writes what is pending, so that it would survive the death of the process. */
  commit(): void;
  /** Under `everysec`, syncs without waiting for the second to end. */
  hurry(): void;
}

export interface EndOptions {
  /** Whether to save a snapshot. The default is to do so if there are save points. */
  readonly save?: boolean;
  /** Ends the server even if the data cannot be saved. */
  readonly force?: boolean;
}

/** A small text file that only this server may use. Reading or writing it takes its lock, or throws. */
export interface OwnedFile {
  readonly path: string;
  /** Empty if there is no such file. */
  read(): string;
  /** Replaces it, and returns once a power cut would not undo that. */
  write(text: string): void;
  close(): void;
}

export interface PersistenceOffer {
  /** The data is about to be loaded. A listener that throws keeps the server from starting. */
  readonly starting: Hook;
  readonly snapshots: SnapshotTaking;
  readonly loading: SnapshotLoading;
  readonly log: LogProgress;
  readonly hasSavePoints: boolean;
  ownFile(path: string): OwnedFile;
  /** For FLUSHALL: no snapshot may bring the keys back, neither one under way nor that of a save point. */
  forgetFlushed(): void;
  /**
   * Starts to store a primary's snapshot, if the server keeps its data on disk. Call the function that the promise
   * gives in the turn that installs the data.
   */
  receive(chunks: Buffer[], signal: AbortSignal): Promise<() => void>;
  /**
   * The orderly end, with no wait for replicas: flushes the log, saves, lets no further command run,
   * and emits `hooks.shutdown`. If the data cannot be saved, it throws an `Error` and the server goes on.
   */
  end(options?: EndOptions): void;
}
