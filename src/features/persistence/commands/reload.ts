import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { reasonOf } from '../../../engine/shared/failures';
import type { Args } from '../../../resp/args';
import { ensure } from '../../../store/rdb/format';
import type { Dataset } from '../../../store/rdb/loader';
import { replyingWithFailure } from '../disk';
import { FileSource } from '../files';
import type { Host } from '../host';
import type { Persistence } from '../persistence';

const OPTIONS = ['MERGE', 'NOFLUSH', 'NOSAVE'];
const BAD_OPTION = new ReplyError('ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');

function readDumpFile({ dump, loading }: Persistence): Dataset {
  const source = new FileSource(dump.path);
  try {
    return loading.readNow(source);
  } finally {
    source.close();
  }
}

/** Adds the present keys to the dataset. Its own win if `merges`; otherwise a clash is an error. */
function addPresentKeys(engine: Host, dataset: Dataset, merges: boolean): void {
  for (const { id, table } of engine.keyspace.databases) {
    const target = dataset.tables.get(id) ?? engine.keyspace.createTable();
    dataset.tables.set(id, target);
    table.index.forEach((handle) => {
      const entry = table.open(handle);
      const key = entry.key.copy();
      if (target.find(key)) ensure(merges, 'it has a key that exists already');
      else target.insertCopy(entry, key);
    });
  }
}

/** DEBUG RELOAD. A server without a folder goes through a snapshot in memory. */
export function reload({ reply, effects }: Client, args: Args, persistence: Persistence): void {
  const words = args.range(2);
  if (!words.every((word) => OPTIONS.some((option) => word.is(option)))) throw BAD_OPTION;
  const has = (option: string): boolean => words.some((word) => word.is(option));
  const { engine, dump, loading, snapshots } = persistence;
  const usesFile = has('NOSAVE') || engine.config.get('dir') !== '';
  if (usesFile && !has('NOSAVE')) replyingWithFailure(() => dump.saveNow());

  let dataset: Dataset | undefined;
  try {
    dataset = usesFile ? readDumpFile(persistence) : loading.readNow(snapshots.toBuffer());
    if (has('NOFLUSH')) addPresentKeys(engine, dataset, has('MERGE'));
    const clash = has('MERGE') ? 'replace' : 'append';
    loading.install(dataset, has('NOFLUSH') ? clash : 'flush');
  } catch (error) {
    dataset?.discard();
    engine.log.warn(`DEBUG RELOAD failed: ${reasonOf(error)}`);
    throw new ReplyError('ERR Error trying to load the RDB dump, check server logs.');
  }
  if (usesFile && !has('NOFLUSH')) dump.markClean();
  effects.suppress();
  reply.ok();
}

/** DEBUG LOADAOF. */
export function reloadLog({ reply, effects }: Client, _args: Args, persistence: Persistence): void {
  replyingWithFailure(() => persistence.reloadLog());
  effects.suppress();
  reply.ok();
}
