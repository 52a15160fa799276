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

/** With the log on, its files come first; where it has none yet, it begins with the snapshot's data. */
export function* restoreData(parts: Parts, dump: DumpFile, log: AppendLog, progress: Progress): Steps {
  const { engine } = parts;
  const isLogged = engine.config.get('appendonly');
  yield* dump.reserve();
  if (isLogged) yield* log.lockFolder();
  const paths = isLogged ? logFilesIn(log.openFolder()) : [];
  if (paths.length > 0) {
    refuseStaleLog(dump, paths);
    yield* loadLog(parts, paths, progress);
  } else if (dump.exists) {
    yield* dump.load(progress);
  }
  if (isLogged) log.resume();
  else warnOfIgnoredLog(parts);
  dump.markClean();
  if (progress.size > 0) {
    const keys = engine.keyspace.databases.reduce((sum, db) => sum + db.table.size, 0);
    engine.log.info(`Loaded ${keys} keys from ${paths.length > 0 ? 'the append-only log' : dump.path}`);
  }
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
