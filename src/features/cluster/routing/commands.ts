import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { command, DATALESS, type Declared, Flag, subcommand } from '../../../engine/command';
import { VARYING } from '../../../engine/shared/administration';
import type { Database } from '../../../store/database';
import { forEachKey } from '../../../store/traversal';
import type { ClusterMode } from '../cluster-mode';
import { CLUSTER_DISABLED, clusterOnly } from '../declare';
import { SLOT_COUNT, slotOf } from '../slots';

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

export const asking = command(
  clusterOnly({
    syntax: 'ASKING',
    summary: 'Says that the next command follows a redirection.',
    flags: Flag.Fast,
    categories: ['connection'],
    // This node serves every key itself.
    run: ({ reply }) => reply.ok(),
  }),
);

/** Outside a cluster, these are for a client that has sent CLIENT CAPA redirect. */
function replicaReads(syntax: string, summary: string, isOn: boolean): Declared<ClusterMode> {
  return command({
    syntax,
    summary,
    flags: DATALESS | Flag.Fast,
    categories: ['connection'],
    run(client, _args, cluster: ClusterMode) {
      if (!cluster.isEnabled && !client.followsRedirects) throw CLUSTER_DISABLED;
      client.readsFromReplicas = isOn;
      client.reply.ok();
    },
  });
}

export const readonly = replicaReads('READONLY', 'Has a replica serve reads, and not redirect them.', true);
export const readwrite = replicaReads('READWRITE', 'Undoes READONLY.', false);
