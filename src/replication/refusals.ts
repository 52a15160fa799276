import { ReplyError } from '../base/errors';
import type { Client } from '../engine/client';
import { type Command, Flag } from '../engine/command';
import type { Guard } from '../engine/guards';
import type { Args } from '../resp/args';

const READ_ONLY = new ReplyError("READONLY You can't write against a read only replica.");
const TOO_FEW_REPLICAS = new ReplyError('NOREPLICAS Not enough good replicas to write.');
const STALE = new ReplyError(
  "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
);

function isExempt({ caller }: Client): boolean {
  return caller.kind === 'primary' || caller.kind === 'log';
}

function writes(client: Client, command: Command, args: Args): boolean {
  const queued = command.name === 'exec' ? (client.transaction?.flags ?? 0) : 0;
  return ((command.flagsFor(client, args) | queued) & Flag.Write) !== 0;
}

function refusingWrites(refusal: ReplyError): Guard {
  return (client, command, args) => {
    if (!isExempt(client) && writes(client, command, args)) throw refusal;
  };
}

export const refuseAsReadOnly: Guard = refusingWrites(READ_ONLY);
export const refuseForLackOfReplicas: Guard = refusingWrites(TOO_FEW_REPLICAS);

/** For a replica that may not serve stale data while `isStale` holds. */
export function refusingStaleReads(isStale: () => boolean): Guard {
  return (client, command, args) => {
    if (isExempt(client) || !isStale()) return;
    const queued = command.name === 'exec' ? (client.transaction?.requests ?? []) : [];
    const requests = [{ command, args }, ...queued];
    if (!requests.every((it) => it.command.flagsFor(client, it.args) & Flag.Stale)) throw STALE;
  };
}
