// Reads an RDB file with the server's own loader, and frees each key once it is counted. So memory follows the
// largest key, not the file.

import { Slice } from '../../base/bytes/slice';
import { matchesFilter } from '../../base/glob';
import { INT32_MAX } from '../../base/numbers/int64';
import { FileSource } from '../../features/persistence/files';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { createConfig, Server } from '../../server';
import type { Entry } from '../../store/entries/entry';
import type { KeyTable } from '../../store/key-table';
import { RdbError } from '../../store/rdb/format';
import { RdbReader } from '../../store/rdb/reader';
import { ClientError } from '../client/options';
import type { Origin, Survey } from './source';

export async function surveyFile(path: string, survey: Survey): Promise<Origin> {
  const config = createConfig();
  config.update([['databases', String(INT32_MAX)]]);
  // It is never started, so it opens no port and no file.
  const server = new Server({ config });
  let file: FileSource | undefined;
  try {
    file = new FileSource(path);
    return { source: path, time: readKeys(server, new RdbReader(file), survey), hasBytes: true };
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof RdbError || syscall)) throw error;
    throw new ClientError(`Could not read ${path}: ${syscall ? code : message}`);
  } finally {
    file?.close();
    await server.close();
  }
}

/** Returns when the file was saved, or the present if it does not say. */
function readKeys({ engine: { keyspace }, persistence }: Server, input: RdbReader, survey: Survey): number {
  const loader = persistence.loading.loaderFor(input);
  const { aux, tables } = loader.dataset;
  const pattern = Slice.of(survey.pattern);
  const savedAt = (): number => {
    const time = Number(aux.get('ctime')) * 1000;
    return Number.isNaN(new Date(time).getTime()) ? keyspace.now : time;
  };
  for (const _ of loader.load()) {
    const time = savedAt();
    for (const [db, table] of tables) {
      drain(table, (entry) => {
        if ((survey.db ?? db) !== db || !matchesFilter(pattern, entry.key)) return;
        const deadline = table.deadlineOf(entry);
        const ttlMs = deadline === NO_DEADLINE ? undefined : deadline - time;
        survey.add({ key: entry.key.toString(), bytes: table.bytesOf(entry), ttlMs });
      });
    }
    while (keyspace.storage.reclaimer.step());
    survey.progress(input.offset / input.size);
  }
  return savedAt();
}

function drain(table: KeyTable, visit: (entry: Entry) => void): void {
  const entries: Entry[] = [];
  if (table.size > 0) table.index.forEach((handle) => void entries.push(table.open(handle)));
  for (const entry of entries) {
    visit(entry);
    table.remove(entry);
  }
}
