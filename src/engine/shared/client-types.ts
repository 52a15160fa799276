import { ReplyError } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Client } from '../client';

export type ClientTest = (client: Client) => boolean;

const isPrimary: ClientTest = ({ kind }) => kind === 'primary';
const isReplica: ClientTest = ({ kind }) => kind === 'replica';

const CLIENT_TYPES: Readonly<Record<string, ClientTest>> = {
  NORMAL: ({ kind, subscriptionCount }) => kind === 'normal' && subscriptionCount === 0,
  PUBSUB: ({ kind, subscriptionCount }) => kind === 'normal' && subscriptionCount > 0,
  MASTER: isPrimary,
  PRIMARY: isPrimary,
  REPLICA: isReplica,
  SLAVE: isReplica,
};

export function readClientType(args: Args, index: number): ClientTest {
  const name = Object.keys(CLIENT_TYPES).find((word) => args.is(index, word));
  if (!name) throw new ReplyError(`ERR Unknown client type '${args.text(index)}'`);
  return CLIENT_TYPES[name];
}

export function secondsSince({ db }: Client, timeMs: number): number {
  return Math.max(0, Math.floor((db.keyspace.now - timeMs) / 1000));
}
