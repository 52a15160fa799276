// Reading files by position, and replacing them so that a crash leaves either the old or the new one whole.

import {
  close,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  // Not imported from node:fs/promises, which would then load with the server.
  promises,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ensure } from '../../store/rdb/format';
import type { ByteSource } from '../../store/rdb/reader';

/** Windows can neither sync a folder nor replace a file that is open. */
const IS_WINDOWS = process.platform === 'win32';

export class FileSource implements ByteSource {
  readonly size: number;
  private readonly fd: number;

  constructor(readonly path: string) {
    this.fd = openSync(path, 'r');
    this.size = fstatSync(this.fd).size;
  }

  read(target: Buffer, position: number): void {
    for (let done = 0; done < target.length; ) {
      const count = readSync(this.fd, target, done, target.length - done, position + done);
      ensure(count > 0, 'the file shrank while it was being read');
      done += count;
    }
  }

  close(): void {
    closeSync(this.fd);
  }
}

/** Fixed names, so that what a crash leaves behind is overwritten by the next attempt. */
export function temporaryPathOf(path: string, prefix = 'temp-'): string {
  return join(dirname(path), prefix + basename(path));
}

export function withFile(path: string, flags: string | number, use: (fd: number) => void): void {
  const fd = openSync(path, flags);
  try {
    use(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncFolder(folder: string): void {
  if (!IS_WINDOWS) withFile(folder, 'r', fsyncSync);
}

/** `confirm` is called before each write and before the rename, and can call it all off by throwing. */
export function replaceFileNow(
  path: string,
  produce: (write: (chunk: Buffer) => void) => void,
  confirm: () => void,
): void {
  const temporary = temporaryPathOf(path);
  try {
    rmSync(temporary, { force: true });
    withFile(temporary, 'w', (fd) => {
      produce((chunk) => {
        confirm();
        writeFileSync(fd, chunk);
      });
      fsyncSync(fd);
    });
    confirm();
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
  syncFolder(dirname(path));
}

/**
 * Like `replaceFileNow`, in the background. `produce` is called before this returns, and `confirm` in the same
 * turn as the rename, which it can call off by throwing.
 */
export async function replaceFile(
  path: string,
  temporary: string,
  produce: (write: (chunk: Buffer) => Promise<void>) => Promise<void>,
  confirm: () => void,
): Promise<void> {
  let opening: Promise<FileHandle> | undefined;
  const file = (): Promise<FileHandle> => {
    opening ??= createAfresh(temporary);
    return opening;
  };
  try {
    await produce(async (chunk) => (await file()).writeFile(chunk));
    await (await file()).sync();
    await (await file()).close();
    confirm();
    renameWithoutPause(temporary, path);
  } catch (error) {
    await opening?.then((it) => it.close().finally(() => promises.rm(temporary))).catch(() => {});
    throw error;
  }
  if (IS_WINDOWS) return;
  const folder = await promises.open(dirname(path), 'r');
  await folder.sync().finally(() => folder.close());
}

/** What has the name is deleted first, since a server that has lost its lock may still be writing to it. */
export async function createAfresh(path: string): Promise<FileHandle> {
  await promises.rm(path, { force: true });
  return promises.open(path, 'w');
}

/** Freeing a large file's blocks is slow. While it is held open, that falls to `close`, on another thread. */
function whileHolding(path: string, unlink: () => void): void {
  const old = !IS_WINDOWS && existsSync(path) ? openSync(path, 'r') : undefined;
  try {
    unlink();
  } finally {
    if (old !== undefined) close(old, () => {});
  }
}

export function renameWithoutPause(from: string, to: string): void {
  whileHolding(to, () => renameSync(from, to));
}

export function removeWithoutPause(path: string): void {
  whileHolding(path, () => rmSync(path, { force: true }));
}
