import type { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { command, Flag } from '../../engine/command';
import type { KeyRef } from '../../engine/commands/key-specs';
import type { Args } from '../../resp/args';
import type { Migrations } from './migrations';

const KEY_AT = 3;
const OPTIONS_AT = 6;
const DEFAULT_TIMEOUT_MS = 1000;
const KEY_USE = 'RW access delete';

const KEY_AND_KEYS = new ReplyError(
  'ERR When using MIGRATE KEYS option, the key argument must be set to the empty string',
);

/** Where each option starts. All that follows KEYS is keys. */
function* optionIndexes(args: Args): Generator<number> {
  for (let i = OPTIONS_AT; i < args.count; i += 1 + secretsAfter(args, i).length) {
    yield i;
    if (args.is(i, 'KEYS')) return;
  }
}

function secretsAfter(args: Args, option: number): number[] {
  if (args.is(option, 'AUTH')) return [option + 1];
  return args.is(option, 'AUTH2') ? [option + 1, option + 2] : [];
}

function findKeys(args: Args): KeyRef[] {
  const option = [...optionIndexes(args)].find((i) => args.is(i, 'KEYS'));
  if (option === undefined) return [{ index: KEY_AT, use: KEY_USE }];
  if (args.bytes(KEY_AT).length > 0) return [];
  return args.range(option + 1).map((_, i) => ({ index: option + 1 + i, use: KEY_USE }));
}

function readOptions(args: Args): { copies: boolean; replaces: boolean; credentials: Slice[] } {
  const options = { copies: false, replaces: false, credentials: [] as Slice[] };
  for (const i of optionIndexes(args)) {
    const secrets = secretsAfter(args, i);
    if (secrets.length > 0) options.credentials = secrets.map((at) => args.bytes(at).copy());
    else if (args.is(i, 'COPY')) options.copies = true;
    else if (args.is(i, 'REPLACE')) options.replaces = true;
    else if (!args.is(i, 'KEYS')) throw SYNTAX_ERROR;
    else if (args.bytes(KEY_AT).length > 0) throw KEY_AND_KEYS;
  }
  return options;
}

export const migrate = command({
  syntax:
    'MIGRATE host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]',
  summary: 'Moves or copies keys to another server.',
  flags: Flag.Write,
  categories: ['keyspace', 'dangerous'],
  keys: KEY_USE,
  moreKeys: [
    { use: `${KEY_USE} incomplete`, begin: { keyword: 'KEYS', from: -2 }, find: { last: -1, step: 1 } },
  ],
  findKeys,
  redact: (args) => [...optionIndexes(args)].flatMap((i) => secretsAfter(args, i)),
  tips: ['nondeterministic_output'],
  run(client, args, migrations: Migrations) {
    const options = readOptions(args);
    const timeoutMs = args.integer(5);
    const databaseId = args.int64(4);
    const migration = {
      ...options,
      host: args.text(1),
      port: Number.parseInt(args.text(2), 10),
      databaseId,
      timeoutMs: timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    };
    migrations.begin(
      client,
      migration,
      findKeys(args).map(({ index }) => args.key(index)),
    );
  },
});
