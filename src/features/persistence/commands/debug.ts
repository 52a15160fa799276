import type { Handler } from '../../../engine/command';
import { replyingWithFailure } from '../disk';
import { Persistence } from '../persistence';
import { reload } from './reload';

export const DEBUG_ACTIONS: Readonly<Record<string, Handler>> = {
  RELOAD: reload,

  LOADAOF({ engine, reply, effects }) {
    replyingWithFailure(() => engine.service(Persistence).reloadLog());
    effects.suppress();
    reply.ok();
  },
};
