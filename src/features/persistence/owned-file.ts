import { existsSync, readFileSync } from 'node:fs';
import type { OwnedFile } from '../offers/persistence';
import { replaceFileNow } from './files';
import { FileLock } from './locks/file-lock';
import type { Parts } from './parts';

export function ownFile({ engine, locks }: Parts, path: string): OwnedFile {
  const lock: FileLock = new FileLock(engine, locks, () => engine.log.warn(`${lock.loss?.message}`));
  return {
    path,
    read() {
      lock.claim(path);
      return existsSync(path) ? readFileSync(path, 'utf8') : '';
    },
    write(text) {
      lock.claim(path);
      replaceFileNow(path, (write) => write(Buffer.from(text)), lock.confirm);
    },
    close: () => lock.release(),
  };
}
