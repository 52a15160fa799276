import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Engine } from '../../../engine/engine';
import type { Args } from '../../../resp/args';
import { ensure } from '../../../store/rdb/format';
import type { Dataset } from '../../../store/rdb/loader';
import { FunctionLibraries } from '../../scripting/libraries';
import { replyingWithFailure } from '../disk';
import { FileSource, reasonOf } from '../files';
import { Loading } from '../loading';
import { Persistence } from '../persistence';
import { Snapshots } from '../snapshots';

const OPTIONS = ['MERGE', 'NOFLUSH', 'NOSAVE'];
const BAD_OPTION = new ReplyError('ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');

function readDumpFile(engine: Engine): Dataset {
  const source = new FileSource(engine.service(Persistence).dump.path);
  try {
    return engine.service(Loading).readNow(source);
  } finally {
    source.close();
  }
}

/** Adds the present keys and libraries to the dataset. Its own win if `merges`; otherwise a clash is an error. */
function addPresentData(engine: Engine, dataset: Dataset, merges: boolean): void {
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
  const libraries = engine.service(FunctionLibraries);
  libraries.restore(dataset.libraries.splice(0), merges ? 'replace' : 'append');
  dataset.libraries.push(...libraries.sources());
}

/** DEBUG RELOAD. A server without a folder goes through a snapshot in memory. */
export function reload({ engine, reply, effects }: Client, args: Args): void {
  const words = args.range(2);
  if (!words.every((word) => OPTIONS.some((option) => word.is(option)))) throw BAD_OPTION;
  const has = (option: string): boolean => words.some((word) => word.is(option));
  const { dump } = engine.service(Persistence);
  const loading = engine.service(Loading);
  const usesFile = has('NOSAVE') || engine.config.get('dir') !== '';
  if (usesFile && !has('NOSAVE')) replyingWithFailure(() => dump.saveNow());

  let dataset: Dataset | undefined;
  try {
    dataset = usesFile ? readDumpFile(engine) : loading.readNow(engine.service(Snapshots).toBuffer());
    if (has('NOFLUSH')) addPresentData(engine, dataset, has('MERGE'));
    loading.install(dataset);
  } catch (error) {
    dataset?.discard();
    engine.log.warn(`DEBUG RELOAD failed: ${reasonOf(error)}`);
    throw new ReplyError('ERR Error trying to load the RDB dump, check server logs.');
  }
  if (usesFile && !has('NOFLUSH')) dump.markClean();
  effects.suppress();
  reply.ok();
}
