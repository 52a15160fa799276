import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { Flag } from '../../engine/command';
import { type Guard, RoutingError } from '../../engine/dispatch/guards';
import type { Address } from '../offers/network';

const READ_ONLY = new ReplyError("READONLY You can't write against a read only replica.");
const TOO_FEW_REPLICAS = new ReplyError('NOREPLICAS Not enough good replicas to write.');
const STALE = new ReplyError(
  "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
);

function isExempt({ caller }: Client): boolean {
  return caller.kind === 'primary' || caller.kind === 'log';
}

function refusingWrites(refusal: ReplyError): Guard {
  return (client, command, args) => {
    if (!isExempt(client) && command.flagsFor(client, args) & Flag.Write) throw refusal;
  };
}

export const refuseAsReadOnly: Guard = refusingWrites(READ_ONLY);
export const refuseForLackOfReplicas: Guard = refusingWrites(TOO_FEW_REPLICAS);

/** For a replica that may not serve stale data while `isStale` holds. */
export function refusingStaleReads(isStale: () => boolean): Guard {
  return (client, command, args) => {
    if (!isExempt(client) && isStale() && !(command.flagsFor(client, args) & Flag.Stale)) throw STALE;
  };
}

export function redirectionTo({ host, port }: Address): ReplyError {
  return new RoutingError(`REDIRECT ${host}:${port}`);
}

/** For a replica. `primary` gives none while a failover has yet to make it one, and clients wait for that. */
export function redirecting(primary: () => Address | undefined): Guard {
  return (client, command, args) => {
    const belongsThere = client.readsFromReplicas ? Flag.Write : Flag.Write | Flag.ReadOnly;
    if (!client.followsRedirects || isExempt(client) || !(command.flagsFor(client, args) & belongsThere))
      return;
    const address = primary();
    if (!address) return 'postpone';
    throw redirectionTo(address);
  };
}
