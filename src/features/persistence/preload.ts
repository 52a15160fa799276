// `preload-file`: a start from a backup, in place of the server's own files.

import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Steps } from '../../store/rdb/format';
import { LoadError } from './disk';
import type { Progress } from './loading';
import { loadLog } from './log/load';
import { parseManifest, partsOf } from './log/manifest';
import type { Parts } from './parts';

/** From the setting's value. */
export function preloadPathOf(value: string): string | undefined {
  return value === '' ? undefined : resolve(value.slice(value.indexOf(':') + 1));
}

/** A snapshot is a log that has only a base. No file is changed, even if its tail is torn. */
export function preload(parts: Parts, path: string, progress: Progress): Steps {
  return loadLog(parts, path.endsWith('.manifest') ? filesListedIn(path) : [path], progress, false);
}

function filesListedIn(path: string): string[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new LoadError(path, (error as Error).message);
  }
  return partsOf(parseManifest(bytes, path)).map(({ name }) => join(dirname(path), name));
}
