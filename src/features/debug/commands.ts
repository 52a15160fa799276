import { quote } from '../../base/bytes/quoting';
import { Slice } from '../../base/bytes/slice';
import { NO_SUCH_KEY, ReplyError } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import { command, type Handler } from '../../engine/command';
import { subcommandSyntaxError } from '../../engine/commands/registry';
import { isEnabledFor } from '../../engine/protection';
import { ADMIN } from '../../engine/shared/administration';
import type { Args } from '../../resp/args';
import { digestDataset, digestValue } from '../../store/dataset-digest';
import { Digest } from '../../store/entries/digest';
import { dumpValue } from '../../store/rdb/payload';
import { store } from '../../types/string/commands/store';
import { checkStringSize } from '../../types/string/size';
import { DEBUG_ACTIONS as PERSISTENCE_ACTIONS } from '../persistence/commands/debug';
import { ScriptRunner } from '../scripting/runner';
import { debugProtocol } from './protocol';

const DISABLED = new ReplyError(
  'ERR DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);

const LRU_CLOCK_MASK = 0xffffff;
/** The type, version and checksum around a value that is dumped. */
const PAYLOAD_FRAME_BYTES = 11;
const GLOB_TRIALS = 100_000;
const GLOB_ALPHABET = '*?[]^-\\ab';

/** An action that takes from `least` to `most` arguments. */
function taking(least: number, most: number, run: Handler): Handler {
  return (client, args) => {
    if (args.count - 2 < least || args.count - 2 > most) throw subcommandSyntaxError(args);
    run(client, args);
  };
}

/** Adds those of the keys "prefix:0", "prefix:1" and so on that are missing. */
function populate({ db, reply, effects }: Client, args: Args): void {
  const count = args.nonNegative(2);
  const prefix = args.count > 3 ? args.text(3) : 'key';
  const size = args.count > 4 ? args.nonNegative(4) : 0;
  checkStringSize(db, size);
  const padded = Buffer.alloc(size);
  for (let i = 0; i < count; i++) {
    const key = Slice.of(`${prefix}:${i}`);
    if (db.peek(key)) continue;
    padded.write(`value:${i}`);
    const value = Slice.of(size > 0 ? padded : `value:${i}`);
    store(db, key, db.writeAny(key), value);
    effects.rewrite(db, 'SET', key, value);
  }
  reply.ok();
}

function describeObject({ engine, db, reply }: Client, args: Args): void {
  // A key that is due but still stored is shown, and stays.
  const entry = db.table.find(args.key(2));
  if (!entry) throw NO_SUCH_KEY;
  const idle = db.keyspace.access.idleSeconds(entry);
  const lru = (db.keyspace.now / 1000 - idle) & LRU_CLOCK_MASK;
  const length = dumpValue(entry, engine.config.get('rdbcompression')).length - PAYLOAD_FRAME_BYTES;
  const storage = `encoding:${db.table.types.open(entry).encoding} serializedlength:${length}`;
  reply.simple(`Value refcount:1 ${storage} lru:${lru} lru_seconds_idle:${idle}`);
}

/** Matches random patterns against random text, which must neither throw nor hang. */
function fuzzGlobs({ engine: { random }, reply }: Client): void {
  const letter = (): string => GLOB_ALPHABET[random.below(GLOB_ALPHABET.length)];
  const word = (): Slice => Slice.of(Array.from({ length: random.below(16) }, letter).join(''));
  for (let i = 0; i < GLOB_TRIALS; i++) matchesGlob(word(), word());
  reply.simple('Apparently Redis did not crash: test passed');
}

const ACTIONS: Readonly<Record<string, Handler>> = {
  ...PERSISTENCE_ACTIONS,
  DIGEST: taking(0, 0, ({ db, reply }) => reply.simple(digestDataset(db.keyspace).bytes.toString('hex'))),
  'DIGEST-VALUE': taking(0, Infinity, ({ db, reply }, args) => {
    reply.array(args.count - 2);
    for (const key of args.range(2)) {
      const entry = db.table.find(key);
      reply.simple((entry ? digestValue(entry) : new Digest()).bytes.toString('hex'));
    }
  }),
  OBJECT: taking(1, 1, describeObject),
  POPULATE: taking(1, 3, populate),
  PROTOCOL: taking(1, 1, debugProtocol),
  'STRINGMATCH-LEN': taking(0, 0, fuzzGlobs),

  ERROR: taking(1, 1, ({ reply }, args) => reply.error(args.text(2))),

  LOG: taking(1, 1, ({ engine, reply }, args) => {
    engine.log.warn(`DEBUG LOG: ${quote(args.text(2))}`);
    reply.ok();
  }),

  SLEEP: taking(1, 1, ({ reply }, args) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, args.double(2) * 1000);
    reply.ok();
  }),

  'SET-ACTIVE-EXPIRE': taking(1, 1, ({ engine, reply }, args) => {
    engine.keyspace.expiry.isActive = args.integer(2) !== 0;
    reply.ok();
  }),

  'SET-DISABLE-DENY-SCRIPTS': taking(1, 1, ({ engine, reply }, args) => {
    engine.service(ScriptRunner).interpreter.calls.allowsAnyCommand = args.integer(2) !== 0;
    reply.ok();
  }),

  HELP: taking(0, 0, ({ reply }) => {
    const lines = ['DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:', ...Object.keys(ACTIONS)];
    reply.array(lines.length);
    for (const line of lines) reply.simple(line);
  }),
};

export const debug = command({
  syntax: 'DEBUG subcommand [argument [argument ...]]',
  summary: `For tests, with enable-debug-command: ${Object.keys(ACTIONS).join(', ')}.`,
  flags: ADMIN,
  run(client, args) {
    if (!isEnabledFor(client, 'enable-debug-command')) throw DISABLED;
    const action = Object.keys(ACTIONS).find((word) => args.is(1, word));
    if (!action) throw subcommandSyntaxError(args);
    ACTIONS[action](client, args);
  },
});
