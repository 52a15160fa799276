import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { type Declared, Flag, subcommand } from '../../../engine/command';
import type { Entry } from '../../../store/entries/entry';

const POLICY_NOTE =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';
const NO_FREQUENCY = new ReplyError(
  `ERR An LFU maxmemory policy is not selected, access frequency not tracked. ${POLICY_NOTE}`,
);
const NO_IDLE_TIME = new ReplyError(
  `ERR An LFU maxmemory policy is selected, idle time not tracked. ${POLICY_NOTE}`,
);

function inspection(word: string, summary: string, answer: (client: Client, entry: Entry) => void): Declared {
  return subcommand({
    syntax: `OBJECT ${word} key`,
    summary,
    flags: Flag.ReadOnly,
    keys: 'RO',
    tips: ['nondeterministic_output'],
    run(client, args) {
      const entry = client.db.inspect(args.key(2));
      if (entry) answer(client, entry);
      else client.reply.nil();
    },
  });
}

export const objectEncoding = inspection(
  'ENCODING',
  "Names how a value is stored, in Redis's terms.",
  ({ db, reply }, entry) => reply.text(db.table.types.open(entry).encoding),
);

export const objectRefcount = inspection('REFCOUNT', 'Returns 1: no two keys share a value.', ({ reply }) =>
  reply.integer(1),
);

export const objectIdletime = inspection(
  'IDLETIME',
  'Returns the seconds since a key was used.',
  ({ db, reply }, entry) => {
    const { access } = db.keyspace;
    if (access.tracksFrequency) throw NO_IDLE_TIME;
    reply.integer(access.idleSeconds(entry));
  },
);

export const objectFreq = inspection(
  'FREQ',
  'Returns how often a key is used, under an LFU policy.',
  ({ db, reply }, entry) => {
    const { access } = db.keyspace;
    if (!access.tracksFrequency) throw NO_FREQUENCY;
    reply.integer(access.frequency(entry));
  },
);
