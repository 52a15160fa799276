// Keeps two servers from writing the same data file. Node has no lock that the system would release after a
// crash, so a file beside the data names its owner, and counts for as long as that process is seen to live.
//
// A process on another host, or in another container, cannot be seen, so its lock is taken over. If it does still
// run, it finds that out before it next replaces a file, and fails loudly.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';

/** Two readings of when one process or system started agree this well. */
const START_TOLERANCE_MS = 50;
const BOOT_TOLERANCE_MS = 60_000;

interface Owner {
  readonly runId: string;
  readonly host: string;
  readonly pid: number;
  /** On the monotonic clock. It tells this process from an earlier one with the same id, as in a container. */
  readonly processStartMs: number;
  readonly bootMs: number;
}

export class InUseError extends Error {}

function thisOwner(runId: string): Owner {
  return {
    runId,
    host: hostname(),
    pid: process.pid,
    processStartMs: Math.round(Number(process.hrtime.bigint()) / 1e6 - process.uptime() * 1000),
    bootMs: Math.round(Date.now() - uptime() * 1000),
  };
}

function isAlive(other: Owner, self: Owner): boolean {
  if (other.host !== self.host || Math.abs(other.bootMs - self.bootMs) > BOOT_TOLERANCE_MS) return false;
  if (other.pid === self.pid)
    return Math.abs(other.processStartMs - self.processStartMs) < START_TOLERANCE_MS;
  try {
    return process.kill(other.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Undefined if there is no lock, or only the start of one. */
function readOwner(lockPath: string): Owner | undefined {
  try {
    return JSON.parse(readFileSync(lockPath, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export class FileLock {
  private lockPath: string | undefined;

  constructor(private readonly runId: string) {}

  /** Takes the lock on a file, or checks that it is still held. Throws an `InUseError` if it is another's. */
  claim(path: string): void {
    const lockPath = `${path}.lock`;
    const owner = readOwner(lockPath);
    const wasHeld = lockPath === this.lockPath;
    if (wasHeld && owner?.runId === this.runId) return;
    const self = thisOwner(this.runId);
    if (owner && (wasHeld || isAlive(owner, self))) {
      throw new InUseError(
        `${path} is in use by another server (process ${owner.pid} on ${owner.host}): ` +
          `give each its own dir, or delete ${lockPath} if that one is gone`,
      );
    }
    if (!wasHeld) this.release();
    writeFileSync(lockPath, JSON.stringify(self));
    this.lockPath = lockPath;
  }

  release(): void {
    const { lockPath } = this;
    this.lockPath = undefined;
    try {
      if (lockPath && readOwner(lockPath)?.runId === this.runId) rmSync(lockPath);
    } catch {
      // A lock that stays behind ends with the process.
    }
  }
}
