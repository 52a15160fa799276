// What a lock file says of the server that holds it, and what the system can tell of that server.

import { type BigIntStats, fstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';

export interface Holder {
  readonly runId: string;
  /** These two are for messages alone. */
  readonly host: string;
  readonly pid: number;
  /** The descriptor by which it keeps the lock file open. A lock without one cannot be asked, and binds nobody. */
  readonly fd?: number;
  /** On Linux, the folder that lists its descriptors, and a name for all the processes that see that folder. */
  readonly procfs?: { readonly path: string; readonly view: string };
}

export function describeHolder(runId: string, fd: number): string {
  const holder: Holder = { runId, host: hostname(), pid: process.pid, fd, procfs: findProcfs() };
  return `${JSON.stringify(holder)}\n`;
}

/** Undefined if there is no lock, or only the start of one. */
export function holderIn(content: string | undefined): Holder | undefined {
  try {
    const holder = JSON.parse(content?.split('\n')[0] ?? '');
    return holder.runId ? holder : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the holder still has the lock file open, even while it is busy or stopped; undefined if that is unknown. */
export function isSeenHolding({ fd, procfs }: Holder, lockPath: string): boolean | undefined {
  if (fd === undefined) return false;
  const lock = attempt(() => statSync(lockPath, { bigint: true }));
  const isLock = (file?: BigIntStats): boolean => !!lock && file?.dev === lock.dev && file.ino === lock.ino;
  if (isLock(attempt(() => fstatSync(fd, { bigint: true })))) return true;
  if (!procfs || procfs.view !== findProcfs()?.view) return undefined;
  return attempt(() => {
    const link = `${procfs.path}/${fd}`;
    const open = statSync(link, { bigint: true, throwIfNoEntry: false });
    if (!open || !readlinkSync(link).includes(basename(lockPath))) return false;
    // A namesake proves nothing: it may be the same file, reached through another mount.
    return isLock(open) || undefined;
  });
}

/** One boot of a kernel, one mount of /proc, and one user, since /proc may hide the others. */
function findProcfs(): Holder['procfs'] {
  return attempt(() => {
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return {
      path: `/proc/${readlinkSync('/proc/self')}/fd`,
      view: `${boot} ${statSync('/proc').dev} ${process.geteuid?.()}`,
    };
  });
}

function attempt<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
