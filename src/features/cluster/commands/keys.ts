import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { command, DATALESS, type Declared, Flag, subcommand } from '../../../engine/command';
import { VARYING } from '../../../engine/shared/administration';
import type { Database } from '../../../store/database';
import { forEachKey } from '../../../store/traversal';
import type { ClusterMode } from '../cluster-mode';
import { SLOT_COUNT, slotOf } from '../slots';
import { clusterOnly } from './declare';

const BAD_SLOT = new ReplyError('ERR Invalid slot');
const BAD_SLOT_OR_COUNT = new ReplyError('ERR Invalid slot or number of keys');

/** Goes over the whole database: keys are not indexed by slot. */
function keysInSlot(db: Database, slot: number, error: ReplyError): Slice[] {
  if (slot < 0 || slot >= SLOT_COUNT) throw error;
  const keys: Slice[] = [];
  forEachKey(db, ({ key }) => {
    if (slotOf(key) === slot) keys.push(key);
  });
  return keys;
}

export const keyslot = subcommand(
  clusterOnly({
    syntax: 'CLUSTER KEYSLOT name',
    summary: "Returns a key's slot.",
    flags: Flag.Stale,
    run: ({ reply }, args) => reply.integer(slotOf(args.bytes(2))),
  }),
);

export const countkeysinslot = subcommand(
  clusterOnly({
    syntax: 'CLUSTER COUNTKEYSINSLOT slot',
    summary: 'Counts the keys in a slot.',
    flags: Flag.Stale,
    run: ({ db, reply }, args) => reply.integer(keysInSlot(db, args.integer(2), BAD_SLOT).length),
  }),
);

export const getkeysinslot = subcommand(
  clusterOnly({
    syntax: 'CLUSTER GETKEYSINSLOT slot count',
    summary: 'Returns keys in a slot.',
    flags: Flag.Stale,
    tips: [VARYING],
    run({ db, reply }, args) {
      const [slot, count] = [args.integer(2), args.integer(3)];
      if (count < 0) throw BAD_SLOT_OR_COUNT;
      reply.texts(keysInSlot(db, slot, BAD_SLOT_OR_COUNT).slice(0, count).map(String));
    },
  }),
);

/** These only change where a node redirects, and this one serves every key itself. */
function redirectionSwitch(syntax: string, summary: string, flags: Flag): Declared<ClusterMode> {
  return command(
    clusterOnly({ syntax, summary, flags, categories: ['connection'], run: ({ reply }) => reply.ok() }),
  );
}

export const asking = redirectionSwitch(
  'ASKING',
  'Says that the next command follows a redirection.',
  Flag.Fast,
);
export const readonly = redirectionSwitch(
  'READONLY',
  "Allows reads from a cluster's replica.",
  DATALESS | Flag.Fast,
);
export const readwrite = redirectionSwitch('READWRITE', 'Undoes READONLY.', DATALESS | Flag.Fast);
