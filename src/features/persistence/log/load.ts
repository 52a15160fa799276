import { fsyncSync, ftruncateSync, statSync } from 'node:fs';
import type { Steps } from '../../../store/rdb/format';
import { Dataset } from '../../../store/rdb/loader';
import { LoadError, readFile } from '../disk';
import { type FileSource, withFile } from '../files';
import type { Host } from '../host';
import type { Progress } from '../loading';
import type { Parts } from '../parts';
import { Replay } from './replay';

/** Replaces the data with that of a log's files. Throws a `LoadError`. Only cutting a torn tail changes a file. */
export function* loadLog(
  { engine, loading }: Parts,
  paths: readonly string[],
  progress: Progress,
  mayCut = true,
): Steps {
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new LoadError(path, 'it is missing');
    progress.size += stats.size;
  }
  loading.install(new Dataset());
  for (const [i, path] of paths.entries()) {
    yield* readFile(path, function* (source) {
      const replay = new Replay(engine, loading, source);
      yield* replay.run(i === 0, progress);
      if (replay.wholeBytes === source.size) return;
      if (!mayCut) throw new LoadError(path, 'it ends in mid-command', replay.wholeBytes);
      if (i === paths.length - 1) return cutTornTail(engine, source, replay.wholeBytes);
      throw new LoadError(path, 'it ends in mid-command, and is not the last file', replay.wholeBytes);
    });
  }
}

function cutTornTail({ config, log }: Host, { path, size }: FileSource, wholeBytes: number): void {
  if (!config.get('aof-load-truncated')) {
    throw new LoadError(
      path,
      "it ends in mid-command; set 'aof-load-truncated yes' to cut that off",
      wholeBytes,
    );
  }
  withFile(path, 'r+', (fd) => {
    ftruncateSync(fd, wholeBytes);
    fsyncSync(fd);
  });
  log.warn(`${path} ended in mid-command: cut its last ${size - wholeBytes} bytes, at offset ${wholeBytes}`);
}
