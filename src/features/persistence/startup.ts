// Which files a server starts from.

import { existsSync, statSync } from 'node:fs';
import type { Steps } from '../../store/rdb/format';
import { LoadError } from './disk';
import type { DumpFile } from './dump-file';
import type { Host } from './host';
import type { Progress } from './loading';
import type { AppendLog } from './log/append-log';
import { loadLog } from './log/load';
import { LogFolder } from './log/log-folder';
import type { Parts } from './parts';
import { preload, preloadPathOf } from './preload';

/** With the log on, its files come first; where it has none yet, it begins with the snapshot's data. */
export function* restoreData(parts: Parts, dump: DumpFile, log: AppendLog, progress: Progress): Steps {
  const { engine } = parts;
  const { config, keyspace } = engine;
  const isLogged = config.get('appendonly');
  yield* dump.reserve();
  if (isLogged) yield* log.lockFolder();
  const folder = isLogged ? log.openFolder() : undefined;
  const paths = folder ? logFilesIn(folder) : [];
  const named = preloadPathOf(config.get('preload-file'));
  const isPreloaded = named !== undefined && named !== folder?.manifestPath;
  const source = isPreloaded ? named : paths.length > 0 ? 'the append-only log' : dump.exists && dump.path;
  if (source) engine.log.info(`Server initialized, and loading ${source}`);

  if (isPreloaded) {
    yield* preload(parts, named, progress);
  } else if (paths.length > 0) {
    refuseStaleLog(dump, paths);
    yield* loadLog(parts, paths, progress);
  } else if (source) {
    yield* dump.load(progress);
  }
  if (isLogged) log.resume(isPreloaded);
  else warnOfIgnoredLog(parts);
  // Preloaded data is not in the snapshot file yet.
  if (!isPreloaded) dump.markClean();
  const keys = keyspace.databases.reduce((sum, db) => sum + db.table.size, 0);
  if (progress.size > 0) engine.log.info(`Loaded ${keys} keys from ${source}`);
}

/** The start-up line about what a crash could lose. */
export function describeRisk({ config }: Host, { savePoints }: DumpFile): string {
  if (config.get('appendonly')) {
    const loss = {
      always: 'no acknowledged write',
      everysec: 'about a second of writes',
      no: 'recent writes',
    };
    const policy = config.get('appendfsync');
    return `A crash loses no acknowledged write, and a power cut ${loss[policy]} (appendfsync ${policy})`;
  }
  if (savePoints.length === 0)
    return 'Nothing is saved automatically: a crash or a stop loses all unsaved writes';
  const longest = Math.max(...savePoints.map(({ seconds }) => seconds));
  return `A crash loses the writes since the last snapshot, saved up to ${longest} s apart; 'appendonly yes' keeps them`;
}

function logFilesIn(folder: LogFolder): string[] {
  return folder.manifest || !existsSync(folder.singleFilePath) ? folder.paths : [folder.singleFilePath];
}

/** Either file may be the one with the data that matters, and going on would overwrite the snapshot. */
function refuseStaleLog(dump: DumpFile, paths: readonly string[]): void {
  const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  if (!dump.exists || changedAt(dump.path) <= Math.max(...paths.map(changedAt)) || !dump.wasSavedUnlogged())
    return;
  throw new LoadError(
    paths[0],
    `${dump.path} was saved later, while the log was off. Move away whichever is out of date: the snapshot, or all of the log`,
  );
}

function warnOfIgnoredLog(parts: Parts): void {
  const { manifestPath, path } = new LogFolder(parts, () => {});
  if (existsSync(manifestPath))
    parts.engine.log.warn(`The log in ${path} is not loaded, since 'appendonly' is off`);
}
