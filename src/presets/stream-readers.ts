// A client that follows a stream with XREAD asks for what comes after the last ID that it saw. When the data and the
// clock have gone back, new entries would get IDs that it is past. So the streams that are being read keep their last ID.

import { Caller } from '../embed/caller';
import type { Server } from '../server';

export interface StreamEnd {
  readonly db: number;
  readonly key: Buffer;
  readonly lastId: string;
}

function callerOf(core: Server): (...words: (Buffer | string | number)[]) => Promise<unknown> {
  const caller = new Caller(core);
  return (...words) => caller.call(words, String);
}

/** Of the streams that clients are blocked on. */
export async function findStreamEnds(core: Server): Promise<StreamEnd[]> {
  const readers = [...core.engine.blocking.waits].filter(({ request }) => request?.command.name === 'xread');
  const groups = new Set(readers.flatMap((wait) => wait.groups));
  const streams = Array.from(groups, ({ db, key }) => ({ db: db.id, key: Buffer.from(key.view()) }));
  const [call, ends]: [ReturnType<typeof callerOf>, StreamEnd[]] = [callerOf(core), []];
  for (const { db, key } of streams) {
    await call('SELECT', db);
    if ((await call('TYPE', key)) !== 'stream') continue;
    const info = (await call('XINFO', 'STREAM', key)) as string[];
    ends.push({ db, key, lastId: info[info.indexOf('last-generated-id') + 1] });
  }
  return ends;
}

/** A stream that is gone comes back empty. */
export async function keepStreamEnds(core: Server, ends: readonly StreamEnd[]): Promise<void> {
  const call = callerOf(core);
  for (const { db, key, lastId } of ends) {
    if (Number.parseInt(lastId, 10) < core.engine.clock.now()) continue;
    await call('SELECT', db);
    const type = await call('TYPE', key);
    if (type === 'none') await call('XADD', key, 'MAXLEN', 0, lastId, '', '');
    // It fails if the restored stream goes further, which is as good.
    else if (type === 'stream') await call('XSETID', key, lastId).catch(() => {});
  }
}
