// What a client is told when it lacks a permission.

import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { Reason } from './selector';

const CHANGED_RULES =
  'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason:';

/** Names the command, database, key or channel. */
export function explain(reason: Reason, userName: string, object: string): string {
  if (reason === Reason.Database) return `User ${userName} has no permissions to access database ${object}`;
  const action = reason === Reason.Command ? 'run' : 'access';
  return `User ${userName} has no permissions to ${action} the '${object}' ${Reason[reason].toLowerCase()}`;
}

export function refusal(client: Client, reason: Reason, object: string): ReplyError {
  if (client.kind !== 'script' && client.transaction?.isRunning) {
    return new ReplyError(`${CHANGED_RULES} no permission${lostPermission(reason)}`);
  }
  const text =
    reason === Reason.Command
      ? explain(reason, client.caller.userName, object)
      : `No permissions to access ${reason === Reason.Database ? '' : 'a '}${Reason[reason].toLowerCase()}`;
  return new ReplyError(`${client.kind === 'script' ? 'ERR ACL failure in script:' : 'NOPERM'} ${text}`);
}

function lostPermission(reason: Reason): string {
  if (reason === Reason.Database) return '';
  if (reason === Reason.Command) return ' to execute the command or subcommand';
  return reason === Reason.Key
    ? ' to touch the specified keys'
    : ' to access one of the channels used as arguments';
}
