import { close, fdatasync, fdatasyncSync, openSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import type { Timer } from '../../../base/time/clock';
import type { EffectSink } from '../../../engine/effects/effects';
import type { Host } from './host';

const MAX_PENDING_BYTES = 256 * 1024;
/** Often, so that sealing has little left to sync. */
const SYNC_INTERVAL_MS = 200;

/** The file of the writes since a backup's snapshot. No reply waits for it, since it counts only once it is sealed. */
export class Increment {
  private readonly fd: number;
  private readonly pending = new ByteBuffer();
  private readonly timer: Timer;
  private syncing: Promise<void> | undefined;
  private failure: unknown;

  constructor(
    private readonly engine: Host,
    path: string,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.fd = openSync(path, 'ax');
    this.timer = engine.clock.every(SYNC_INTERVAL_MS, () => this.tick());
    engine.effects.log.toggleSink(this.append, true);
  }

  /** Gets all on disk before it returns, or throws. */
  flush(): void {
    this.write();
    if (this.failure) throw this.failure;
    fdatasyncSync(this.fd);
  }

  /** It takes nothing more. The promise never rejects. */
  async close(): Promise<void> {
    this.timer.cancel();
    this.engine.effects.log.toggleSink(this.append, false);
    await this.syncing;
    await promisify(close)(this.fd).catch(() => {});
  }

  private readonly append: EffectSink = (block, start, length) => {
    this.pending.append(block, start, length);
    if (this.pending.length >= MAX_PENDING_BYTES) this.write();
  };

  private write(): void {
    const { block, start, end } = this.pending;
    try {
      if (!this.failure) writeFileSync(this.fd, block.bytes.subarray(start, end));
    } catch (error) {
      this.failure = error;
    }
    this.pending.consume(end - start);
  }

  private tick(): void {
    this.write();
    if (this.failure) return this.onFailure(this.failure);
    this.syncing ??= promisify(fdatasync)(this.fd)
      .catch((error: unknown) => {
        this.failure ??= error;
      })
      .then(() => {
        this.syncing = undefined;
      });
  }
}
