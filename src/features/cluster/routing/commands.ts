import { command, DATALESS, type Declared, Flag, subcommand } from '../../../engine/command';
import { VARYING } from '../../../engine/shared/administration';
import { CLUSTER_DISABLED, enabled } from '../declare';
import { slotOf } from '../slots';
import type { Routing } from './routing';

type State = Routing | undefined;

export const keyslot = subcommand<State>({
  syntax: 'CLUSTER KEYSLOT name',
  summary: "Returns a key's slot.",
  flags: Flag.Stale,
  run({ reply }, args, routing) {
    enabled(routing);
    reply.integer(slotOf(args.bytes(2)));
  },
});

export const countkeysinslot = subcommand<State>({
  syntax: 'CLUSTER COUNTKEYSINSLOT slot',
  summary: 'Counts the keys in a slot.',
  flags: Flag.Stale,
  run: (client, args, routing) => enabled(routing).replyWithCount(client, args),
});

export const getkeysinslot = subcommand<State>({
  syntax: 'CLUSTER GETKEYSINSLOT slot count',
  summary: 'Returns keys in a slot.',
  flags: Flag.Stale,
  tips: [VARYING],
  run: (client, args, routing) => enabled(routing).replyWithKeys(client, args),
});

export const asking = command<State>({
  syntax: 'ASKING',
  summary: 'Says that the next command follows an ASK redirection.',
  flags: Flag.Fast,
  categories: ['connection'],
  run(client, _args, routing) {
    enabled(routing).router.setAsking(client, true);
    client.reply.ok();
  },
});

/** Outside a cluster, these are for a client that has sent CLIENT CAPA redirect. */
function replicaReads(syntax: string, summary: string, isOn: boolean): Declared<State> {
  return command({
    syntax,
    summary,
    flags: DATALESS | Flag.Fast,
    categories: ['connection'],
    run(client, _args, routing) {
      if (!routing && !client.followsRedirects) throw CLUSTER_DISABLED;
      client.readsFromReplicas = isOn;
      client.reply.ok();
    },
  });
}

export const readonly = replicaReads('READONLY', 'Has a replica serve reads, and not redirect them.', true);
export const readwrite = replicaReads('READWRITE', 'Undoes READONLY.', false);
