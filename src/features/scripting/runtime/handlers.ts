// The handlers of the commands that cannot do without Lua.

import { NOT_AN_INTEGER, ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import { echo, subcommandSyntaxError } from '../../../engine/commands/registry';
import type { RestorePolicy } from '../../../engine/modules/declaration';
import type { Args } from '../../../resp/args';
import { restoreLibraries } from '../../../store/rdb/payload';
import { FIRST_KEY, librariesChanged, NO_SCRIPT } from '../script';
import { DIGEST_CHARS } from './cache';
import type { Scripts } from './scripts';

const NO_FUNCTION = new ReplyError('ERR Function not found');
const BAD_KEY_COUNT = new ReplyError('ERR Bad number of keys provided');
const TOO_MANY_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const NEGATIVE_KEYS = new ReplyError("ERR Number of keys can't be negative");

const POLICIES: readonly RestorePolicy[] = ['append', 'replace', 'flush'];

function keyCount(args: Args, error: ReplyError = NOT_AN_INTEGER): number {
  const count = args.integer(2, error);
  if (count > args.count - FIRST_KEY) throw TOO_MANY_KEYS;
  if (count < 0) throw NEGATIVE_KEYS;
  return count;
}

function bySource(isReadOnly: boolean): Handler<Scripts> {
  return (client, args, { runner, cache }) => {
    const keys = keyCount(args);
    runner.run(client, cache.forEval(args.text(1)), args, keys, isReadOnly);
  };
}

function byDigest(isReadOnly: boolean): Handler<Scripts> {
  return (client, args, { runner, cache }) => {
    if (args.bytes(1).length !== DIGEST_CHARS) throw NO_SCRIPT;
    const keys = keyCount(args);
    const script = cache.find(args.bytes(1));
    if (!script) throw NO_SCRIPT;
    runner.run(client, cache.use(script), args, keys, isReadOnly);
  };
}

function byName(isReadOnly: boolean): Handler<Scripts> {
  return (client, args, { runner, libraries }) => {
    const script = libraries.named(args.bytes(1));
    if (!script) throw NO_FUNCTION;
    runner.run(client, script, args, keyCount(args, BAD_KEY_COUNT), isReadOnly);
  };
}

export const evalScript = bySource(false);
export const evalRo = bySource(true);
export const evalsha = byDigest(false);
export const evalshaRo = byDigest(true);
export const fcall = byName(false);
export const fcallRo = byName(true);

export function scriptLoad({ reply }: Client, args: Args, { cache }: Scripts): void {
  reply.text(cache.load(args.text(2)).name);
}

export function functionLoad(client: Client, args: Args, { libraries }: Scripts): void {
  const last = args.count - 1;
  const unknown = args.range(2, last).find((word) => !word.is('REPLACE'));
  if (unknown) throw new ReplyError(`ERR Unknown option given: ${echo(unknown)}`);
  client.reply.text(libraries.load(args.text(last), client.isReplaying ? 'replay' : 'client', last > 2));
  librariesChanged(client);
}

export function functionRestore(client: Client, args: Args, { libraries }: Scripts): void {
  if (args.count > 4) throw subcommandSyntaxError(args);
  const policy = args.count === 3 ? 'append' : POLICIES.find((it) => args.is(3, it.toUpperCase()));
  if (!policy)
    throw new ReplyError('ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
  const install = libraries.stage(
    restoreLibraries(args.bytes(2)),
    policy,
    client.isReplaying ? 'replay' : 'dump',
  );
  install();
  librariesChanged(client);
  client.reply.ok();
}
