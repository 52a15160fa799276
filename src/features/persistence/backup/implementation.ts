import { toByteString } from '../../../base/bytes/byte-string';
import type { Handler } from '../../../engine/command';
import { replyingWithFailure } from '../disk';
import { Backups } from './backups';
import type { Host, Offers } from './host';

function acting(action: (backups: Backups) => void): Handler<Backups> {
  return ({ reply }, _args, backups) => {
    replyingWithFailure(() => action(backups));
    reply.ok();
  };
}

const status: Handler<Backups> = ({ reply }, _args, { state, error, startedAt, sealedAt }) => {
  reply.map(4);
  for (const word of ['state', state, 'error', toByteString(error), 'start_time']) reply.text(word);
  reply.integer(Math.floor(startedAt / 1000));
  reply.text('end_time');
  reply.integer(Math.floor(sealedAt / 1000));
};

const list: Handler<Backups> = ({ reply }, _args, { readyPaths }) =>
  reply.texts(readyPaths.map(toByteString));

export const handlers = {
  start: acting((backups) => backups.start()),
  seal: acting((backups) => backups.seal()),
  abort: acting((backups) => backups.abort()),
  cleanup: acting((backups) => backups.cleanUp()),
  status,
  list,
};

export const create = (engine: Host, { persistence }: Offers): Backups => new Backups(engine, persistence);

export const stop = (backups: Backups): Promise<void> => backups.stop();
