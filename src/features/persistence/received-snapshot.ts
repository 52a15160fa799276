import { rmSync } from 'node:fs';
import type { Log } from '../../base/log';
import { reasonOf } from '../../engine/shared/failures';
import { createAfresh } from './files';

/** The files that a server starts from. */
export interface SnapshotHome {
  /** Where a snapshot from elsewhere is put first. Throws if the files are another server's. */
  receivingPath(): string;
  /** Makes that file the one to start from, now that the data is what it holds. */
  adopt(path: string): void;
}

/**
 * A primary's snapshot, written to disk while it loads. It then replaces the files in the same turn as it replaces
 * the data, so that no crash after a full sync can bring back the data from before it.
 */
export class ReceivedSnapshot {
  /** Never rejects. */
  readonly written: Promise<void>;
  /** Set while the file is this one's to keep or delete. */
  private path: string | undefined = undefined;
  private failure: unknown;

  /** It empties `chunks` as it goes. On `signal`, what is left of the file is deleted. */
  constructor(
    private readonly home: SnapshotHome,
    chunks: Buffer[],
    signal: AbortSignal,
    private readonly log: Log,
  ) {
    signal.addEventListener('abort', () => this.discard());
    this.written = this.write(chunks.reverse(), signal).catch((error: unknown) => {
      this.failure = error;
    });
  }

  /** Returns whether the files hold the snapshot. Only once `written` is settled. */
  keep(): boolean {
    try {
      if (this.failure || !this.path) throw this.failure;
      this.home.adopt(this.path);
      this.path = undefined;
      return true;
    } catch (error) {
      this.log.warn(`Could not store the primary's snapshot: ${reasonOf(error)}`);
      this.discard();
      return false;
    }
  }

  private async write(lastFirst: Buffer[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.path = this.home.receivingPath();
    const file = await createAfresh(this.path);
    try {
      for (let chunk = lastFirst.pop(); chunk && !signal.aborted; chunk = lastFirst.pop()) {
        await file.writeFile(chunk);
      }
      await file.sync();
    } finally {
      await file.close();
    }
  }

  private discard(): void {
    try {
      if (this.path) rmSync(this.path, { force: true });
    } catch {
      // The next one overwrites it.
    }
    this.path = undefined;
  }
}
