// Keeps two servers from writing the same data file. Node has no lock that the system would release after a
// crash, so a file beside the data names its holder, and a newcomer finds out whether that one lives.
//
// Where the system shows who has the file open, that settles it. Otherwise the newcomer asks, through the only
// thing that the two are sure to share: it adds a mark to the file, which a live holder cuts off again. No process
// id, host name or clock of the other's is relied on.
//
// The weakness: a holder that is out of sight and stalls for `ANSWER_MS` passes for dead. It looks at its lock
// before it next writes or replies, and then has lost it for good, since the files may hold another's data.

import { closeSync, constants, openSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { reasonOf } from '../../../engine/shared/failures';
import { finish, type Steps } from '../../../store/rdb/format';
import { withFile } from '../files';
import type { Host } from '../host';
import { describeHolder, type Holder, holderIn, isSeenHolding } from './holder';
import type { Locks } from './locks';

const ANSWER_MS = 3000;
const NAP_MS = 5;
const QUESTION = '?';

export class InUseError extends Error {}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

function contentOf(lockPath: string): string | undefined {
  try {
    return readFileSync(lockPath, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function nameOf(holder: Holder | undefined): string {
  return holder ? `another server (process ${holder.pid} on ${holder.host})` : 'another server';
}

interface Held {
  readonly lockPath: string;
  readonly fd: number;
  readonly content: string;
  /** When it was last found intact, in elapsed milliseconds. */
  seenAt: number;
}

export class FileLock {
  /** Set from when another server takes the lock until `release`. */
  loss: InUseError | undefined = undefined;

  private held: Held | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly locks: Locks,
    private readonly onLoss: () => void,
  ) {}

  /** Takes the lock on a file, or checks that it is still held. Throws an `InUseError` if it is another's. */
  claim(path: string): void {
    finish(this.claimInSteps(path));
  }

  /** The same, for a caller that has other work to let in while a holder is being asked. */
  *claimInSteps(path: string): Steps {
    const lockPath = `${path}.lock`;
    if (lockPath === this.held?.lockPath) {
      this.look();
      return this.confirm();
    }
    let held: Held | undefined;
    while (!held) {
      const holder = holderIn(contentOf(lockPath));
      if (holder && (isSeenHolding(holder, lockPath) ?? (yield* this.ask(holder, lockPath)))) {
        throw new InUseError(`${path} is in use by ${nameOf(holder)}: give each its own dir`);
      }
      const content = contentOf(lockPath);
      if (holderIn(content)?.runId === holder?.runId) held = this.create(lockPath, content !== undefined);
    }
    this.release();
    this.held = held;
    this.locks.toggle(this.look, true);
  }

  /** Throws if the lock is lost. Cheap enough to call throughout long work, which then keeps the lock. */
  readonly confirm = (): void => {
    this.locks.keepUp();
    if (this.loss) throw this.loss;
  };

  release(): void {
    const { held } = this;
    this.held = this.loss = undefined;
    if (!held) return;
    this.locks.toggle(this.look, false);
    try {
      closeSync(held.fd);
      if (contentOf(held.lockPath)?.startsWith(held.content)) rmSync(held.lockPath);
    } catch {
      // A lock that stays behind is taken over like a dead server's.
    }
  }

  /** Returns whether the holder answered. It stops early if the lock changes hands. */
  private *ask(holder: Holder, lockPath: string): Generator<void, boolean, void> {
    const { clock, log } = this.engine;
    if (holder.runId === this.locks.silentRunId) return false;
    log.info(`Waiting up to ${ANSWER_MS / 1000} s for ${nameOf(holder)} to answer for ${lockPath}`);
    try {
      withFile(lockPath, constants.O_WRONLY | constants.O_APPEND, (fd) => writeFileSync(fd, QUESTION));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw new InUseError(
        `Cannot ask ${nameOf(holder)} whether it still runs (${reasonOf(error)}): if not, delete ${lockPath}`,
      );
    }
    const bed = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    for (const giveUpAt = clock.elapsedMs() + ANSWER_MS; ; yield) {
      const isLastLook = clock.elapsedMs() >= giveUpAt;
      const content = contentOf(lockPath);
      if (holderIn(content)?.runId !== holder.runId) return false;
      if (!content?.endsWith(QUESTION)) return true;
      if (isLastLook) break;
      this.locks.keepUp();
      Atomics.wait(bed, 0, 0, NAP_MS);
    }
    this.locks.silentRunId = holder.runId;
    return false;
  }

  /** Returns undefined if another server was quicker. */
  private create(lockPath: string, replaces: boolean): Held | undefined {
    let fd: number | undefined;
    try {
      if (replaces) rmSync(lockPath, { force: true });
      fd = openSync(lockPath, 'wx');
      const content = describeHolder(this.engine.runId, fd);
      // Through a descriptor of its own, since a network folder shows others only what has been closed.
      writeFileSync(lockPath, content, { flag: 'r+' });
      return { lockPath, fd, content, seenAt: this.engine.clock.elapsedMs() };
    } catch (error) {
      if (fd !== undefined) closeSync(fd);
      if (codeOf(error) === 'EEXIST') return undefined;
      throw error;
    }
  }

  private readonly look = (): void => {
    if (!this.held || this.loss) return;
    try {
      this.loss = this.renew(this.held);
    } catch {
      // The disk's trouble is reported by the save or the log that meets it.
    }
    if (this.loss) this.onLoss();
  };

  /** Answers a question, or puts back a lock that was deleted. Returns why not, if the lock is lost. */
  private renew(held: Held): InUseError | undefined {
    const { lockPath } = held;
    const now = this.engine.clock.elapsedMs();
    const content = contentOf(lockPath);
    if (content?.startsWith(held.content)) {
      if (content !== held.content) truncateSync(lockPath, Buffer.byteLength(held.content));
      held.seenAt = now;
      return undefined;
    }
    const holder = holderIn(content);
    // During a stall, another server may have come and gone.
    const mayBeTaken = holder !== undefined || now - held.seenAt >= ANSWER_MS;
    if (mayBeTaken) return new InUseError(`${lockPath} has been taken by ${nameOf(holder)}`);
    held.seenAt = now;
    this.held = this.create(lockPath, content !== undefined) ?? held;
    if (this.held !== held) closeSync(held.fd);
    return undefined;
  }
}
