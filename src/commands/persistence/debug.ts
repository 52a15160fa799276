import { ReplyError } from '../../base/errors';
import type { Handler } from '../../engine/command';
import type { Engine } from '../../engine/engine';
import { replyingWithFailure } from '../../persistence/disk';
import { Loading } from '../../persistence/loading';
import { Persistence } from '../../persistence/persistence';
import { Snapshots } from '../../persistence/snapshots';
import { finish } from '../../rdb/format';

const BAD_OPTION = new ReplyError('ERR DEBUG RELOAD only supports the NOSAVE option');

/** A server without a folder goes through a snapshot in memory. */
function reload(engine: Engine, saves: boolean): void {
  const { dump } = engine.service(Persistence);
  const loading = engine.service(Loading);
  if (saves && engine.config.get('dir') === '') {
    return loading.install(loading.readNow(engine.service(Snapshots).toBuffer()));
  }
  if (saves) dump.saveNow();
  finish(dump.load({ size: 0, offset: 0 }));
}

export const DEBUG_ACTIONS: Readonly<Record<string, Handler>> = {
  RELOAD({ engine, reply, effects }, args) {
    if (!args.range(2).every((word) => word.is('NOSAVE'))) throw BAD_OPTION;
    replyingWithFailure(() => reload(engine, args.count === 2));
    effects.suppress();
    reply.ok();
  },

  LOADAOF({ engine, reply, effects }) {
    replyingWithFailure(() => engine.service(Persistence).reloadLog());
    effects.suppress();
    reply.ok();
  },
};
