// Takes the stream of writes to the log's open file.
//
// Group commit: writes gather for one round of the event loop, and no reply leaves meanwhile. Then one call
// writes them all, under `always` one fsync follows, and the replies go. So whatever the policy, a write that was
// acknowledged survives the death of the process.
//
// What a full disk did not take is kept and tried again. A failed fsync is different: the system may have
// dropped the pages, so a later success proves nothing, and only a rewrite of the log mends it.

import { close, fdatasync, fdatasyncSync, writeSync } from 'node:fs';
import { promisify } from 'node:util';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import type { Timer } from '../../../base/time/clock';
import type { Client } from '../../../engine/client';
import type { EffectSink } from '../../../engine/effects/effects';
import { LastWrites } from '../../../engine/effects/last-writes';
import type { Host } from '../host';
import type { Locks } from '../locks/locks';

const MAX_IDLE_BUFFER_BYTES = 4 * 1024 * 1024;
/** With this much pending, writing starts before the round is over. */
const EARLY_WRITE_BYTES = 2 * 1024 * 1024;
/** Node takes no more than 2 GiB in one call. */
const MAX_WRITE_BYTES = 2 ** 30;
const QUICK_SYNC_BYTES = 256 * 1024;
const MAX_SYNC_ROUNDS = 4;

export class Appender {
  /** Bytes of the stream that have come, and that are known to be on disk. Both run on across files. */
  appendedBytes = 0;
  syncedBytes = 0;
  writeError: unknown;
  syncError: unknown;
  isSyncing = false;
  readonly lastWrites: LastWrites = new LastWrites();
  private fd: number | undefined;

  private readonly pending = new ByteBuffer();
  private syncsAlways = false;
  private timer: Timer | undefined;
  private isHoldingReplies = false;
  /** The background work on descriptors, which is done in order. */
  private background: Promise<void> = Promise.resolve();
  /** Under `always`, the clients whose replies wait for the next commit. */
  private readonly writers = new Set<Client>();
  private attributedBytes = 0;

  /** `onChange` is called when more is on disk, and when an error comes or goes. */
  constructor(
    private readonly engine: Host,
    private readonly locks: Locks,
    private readonly onChange: () => void,
  ) {
    engine.config.watch('appendfsync', (policy) => {
      this.syncsAlways = policy === 'always';
      this.listen();
    });
  }

  get pendingBytes(): number {
    return this.pending.length;
  }

  get writtenBytes(): number {
    return this.appendedBytes - this.pending.length;
  }

  get error(): unknown {
    return this.writeError ?? this.syncError;
  }

  /** Goes on in another file, and owns its descriptor. Call `flush` first, unless what is pending may be lost. */
  switchTo(fd: number | undefined): void {
    const old = this.fd;
    if (old !== undefined)
      this.background = this.background.then(() => promisify(close)(old)).catch(() => {});
    this.fd = fd;
    this.pending.consume(this.pending.length);
    this.writeError = this.syncError = undefined;
    this.listen();
    this.engine.effects.log.reselect();
    this.releaseReplies();
    this.onChange();
  }

  /** Resolves when no descriptor is left open. */
  close(): Promise<void> {
    this.switchTo(undefined);
    return this.background;
  }

  /** Writes what is pending, and lets the replies go. */
  readonly commit = (): void => this.store(this.syncsAlways);

  /** Gets everything on disk before it returns, or throws. */
  flush(): void {
    this.store(true);
    if (this.error) throw this.error;
  }

  /** Syncs what has been written, on another thread. It never rejects. */
  sync(): Promise<void> {
    const { fd, writtenBytes } = this;
    if (fd === undefined || this.isSyncing || writtenBytes <= this.syncedBytes) return this.background;
    this.isSyncing = true;
    this.background = this.background.then(async () => {
      const error = await promisify(fdatasync)(fd).catch((failure: unknown) => failure);
      this.isSyncing = false;
      if (fd === this.fd) this.synced(writtenBytes, error);
    });
    return this.background;
  }

  /** Writes go on during a sync, so this repeats it, a few times at most, until little is left. */
  async syncMost(): Promise<void> {
    for (let round = 0; round < MAX_SYNC_ROUNDS; round++) {
      await this.sync();
      if (this.writtenBytes - this.syncedBytes <= QUICK_SYNC_BYTES) return;
    }
  }

  private listen(): void {
    const { effects, outbox, dispatcher } = this.engine;
    const isOpen = this.fd !== undefined;
    effects.log.toggleSink(this.append, isOpen);
    outbox.beforeSend.toggle(this.beforeSend, isOpen);
    dispatcher.finished.toggle(this.noteWriter, isOpen && this.syncsAlways);
  }

  private store(syncs: boolean): void {
    // This closes the file if it has become another server's.
    this.locks.keepUp();
    if (this.fd === undefined) return;
    this.write(this.fd);
    if (syncs && !this.error && this.syncedBytes < this.appendedBytes) this.syncNow(this.fd);
    // Their writes were made, but may not last: neither OK nor an error would be true.
    if (this.error) for (const client of this.writers) client.link?.destroy();
    this.releaseReplies();
  }

  private write(fd: number): void {
    const { pending, writeError } = this;
    try {
      this.drain(fd);
      pending.trim(MAX_IDLE_BUFFER_BYTES);
      this.writeError = undefined;
    } catch (error) {
      this.writeError = error;
    }
    if (this.writeError !== writeError) this.onChange();
  }

  private drain(fd: number): void {
    const { pending } = this;
    while (pending.length > 0) {
      const length = Math.min(pending.length, MAX_WRITE_BYTES);
      pending.consume(writeSync(fd, pending.block.bytes, pending.start, length));
    }
  }

  private writeEarly(): void {
    this.locks.keepUp();
    try {
      if (this.fd !== undefined && !this.writeError) this.drain(this.fd);
    } catch {
      // The commit meets the same error, and knows whose replies depend on it.
    }
  }

  private syncNow(fd: number): void {
    let failure: unknown;
    try {
      fdatasyncSync(fd);
    } catch (error) {
      failure = error;
    }
    this.synced(this.appendedBytes, failure);
  }

  private synced(bytes: number, error: unknown): void {
    this.syncError ??= error;
    if (!this.syncError) this.syncedBytes = Math.max(this.syncedBytes, bytes);
    this.onChange();
  }

  private releaseReplies(): void {
    this.timer?.cancel();
    this.timer = undefined;
    if (this.writers.size > 0) this.writers.clear();
    if (!this.isHoldingReplies) return;
    this.isHoldingReplies = false;
    this.engine.outbox.resume();
  }

  private readonly append: EffectSink = (block, start, length) => {
    this.pending.append(block, start, length);
    this.appendedBytes += length;
    this.lastWrites.note(this.engine.dispatcher.current, this.appendedBytes);
    this.timer ??= this.engine.clock.soon(this.commit);
    if (this.pending.length >= EARLY_WRITE_BYTES) this.writeEarly();
  };

  private readonly beforeSend = (): void => {
    if (!this.timer) return;
    const { outbox, dispatcher } = this.engine;
    // A send in the middle of a turn cannot wait: the replies are long, or a script has the thread.
    if (outbox.serving || dispatcher.depth > 0) return this.commit();
    this.isHoldingReplies = true;
    outbox.pause();
  };

  private readonly noteWriter = (client: Client): void => {
    if (this.attributedBytes !== this.appendedBytes && !this.error) this.writers.add(client);
    this.attributedBytes = this.appendedBytes;
  };
}
