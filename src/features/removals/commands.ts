import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { type Command, Flag, subcommand } from '../../engine/command';
import { type Structure, writeStructure } from '../../engine/shared/structured-reply';
import { Args } from '../../resp/args';
import { Cause } from '../../store/removals';
import type { Removals } from './removals';
import { Extent, NO_COMMAND, type Removal } from './ring';

const NOT_RECORDING = new ReplyError('ERR MAYFLY WHY needs removal-record to be yes');

export const mayflyWhy = subcommand({
  syntax: 'MAYFLY WHY key',
  summary: 'Says what last removed a key or one of its members, when, and by which command and client.',
  flags: Flag.ReadOnly,
  categories: ['keyspace'],
  tips: ['nondeterministic_output'],
  run(client, args, removals: Removals) {
    const { db, reply } = client;
    if (!db.keyspace.hooks.witness) throw NOT_RECORDING;
    // What is due goes first, as it would for any other look at the key.
    db.peek(args.key(2));
    const removal = removals.lastOf(db, args.key(2));
    writeStructure(reply, removal ? describe(removal, client, removals) : null);
  },
});

function describe(removal: Removal, asker: Client, removals: Removals): Structure {
  const { cause, extent, member, commandId, actor } = removal;
  const identity = actor && mayListClients(asker, removals) ? actor : undefined;
  return {
    cause: Cause[cause].toLowerCase(),
    removed: extent === Extent.Database ? 'database' : extent & Extent.Key ? 'key' : 'member',
    member: member?.start.toString(),
    'member-length': member && member.length > member.start.length ? member.length : undefined,
    time: removal.time,
    deadline: cause === Cause.Expired ? Math.max(removal.stamp, Number.MIN_SAFE_INTEGER) : undefined,
    command: commandId === NO_COMMAND ? undefined : removals.engine.registry.known[commandId].name,
    'client-id': actor?.id,
    'client-address': identity?.address,
    'client-name': identity?.name || undefined,
    user: identity?.user,
  };
}

/** Who other clients are is for those who could look them up. */
function mayListClients(client: Client, { acl, engine }: Removals): boolean {
  return acl.permits(client, engine.registry.named('client|list') as Command, Args.of(['CLIENT', 'LIST']));
}
