import { quote } from '../../base/bytes/quoting';
import { Slice } from '../../base/bytes/slice';
import { NO_SUCH_KEY } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import type { Handler } from '../../engine/command';
import { taking } from '../../engine/shared/debug';
import type { Args } from '../../resp/args';
import { digestDataset, digestValue } from '../../store/dataset-digest';
import { Digest } from '../../store/entries/digest';
import { dumpValue } from '../../store/rdb/payload';
import type { Host } from './host';
import { debugProtocol } from './protocol';

const LRU_CLOCK_MASK = 0xffffff;
/** The type, version and checksum around a value that is dumped. */
const PAYLOAD_FRAME_BYTES = 11;
const GLOB_TRIALS = 100_000;
const GLOB_ALPHABET = '*?[]^-\\ab';

function describeObject({ db, reply }: Client, args: Args, engine: Host): void {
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
function fuzzGlobs({ reply }: Client, _args: Args, { random }: Host): void {
  const letter = (): string => GLOB_ALPHABET[random.below(GLOB_ALPHABET.length)];
  const word = (): Slice => Slice.of(Array.from({ length: random.below(16) }, letter).join(''));
  for (let i = 0; i < GLOB_TRIALS; i++) matchesGlob(word(), word());
  reply.simple('Apparently Redis did not crash: test passed');
}

export const DEBUG_COMMANDS: Readonly<Record<string, Handler<Host>>> = {
  DIGEST: taking(0, 0, ({ reply }, _, { keyspace }) =>
    reply.simple(digestDataset(keyspace).bytes.toString('hex')),
  ),
  'DIGEST-VALUE': taking(0, Infinity, ({ db, reply }, args) => {
    reply.array(args.count - 2);
    for (const key of args.range(2)) {
      const entry = db.table.find(key);
      reply.simple((entry ? digestValue(entry) : new Digest()).bytes.toString('hex'));
    }
  }),
  OBJECT: taking(1, 1, describeObject),

  PROTOCOL: taking(1, 1, debugProtocol),
  'STRINGMATCH-TEST': taking(0, 0, fuzzGlobs),

  ERROR: taking(1, 1, ({ reply }, args) => reply.error(args.text(2))),

  LOG: taking(1, 1, ({ reply }, args, engine) => {
    engine.log.warn(`DEBUG LOG: ${quote(args.text(2))}`);
    reply.ok();
  }),

  SLEEP: taking(1, 1, ({ reply }, args) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, args.double(2) * 1000);
    reply.ok();
  }),

  'SET-ACTIVE-EXPIRE': taking(1, 1, ({ reply }, args, engine) => {
    engine.keyspace.expiry.isActive = args.integer(2) !== 0;
    reply.ok();
  }),

  'SET-ALLOW-ACCESS-EXPIRED': taking(1, 1, ({ reply }, args, engine) => {
    engine.keyspace.showDue(args.integer(2) !== 0);
    reply.ok();
  }),

  HELP: taking(0, 0, ({ reply }, _args, { modules }) => {
    const lines = [
      'DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:',
      ...modules.debugCommands.keys(),
    ];
    reply.array(lines.length);
    for (const line of lines) reply.simple(line);
  }),
};
