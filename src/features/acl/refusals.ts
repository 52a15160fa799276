// What a client is told when it lacks a permission.

import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { Reason } from './selector';

const CHANGED_RULES =
  'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason:';

/** Names the command, key or channel. */
export function explain(reason: Reason, userName: string, object: string): string {
  const action = reason === Reason.Command ? 'run' : 'access';
  return `User ${userName} has no permissions to ${action} the '${object}' ${Reason[reason].toLowerCase()}`;
}

export function refusal(client: Client, reason: Reason, object: string): ReplyError {
  if (client.kind !== 'script' && client.transaction?.isRunning) {
    return new ReplyError(`${CHANGED_RULES} no permission to ${lostPermission(reason)}`);
  }
  const text =
    reason === Reason.Command
      ? explain(reason, client.caller.userName, object)
      : `No permissions to access a ${Reason[reason].toLowerCase()}`;
  return new ReplyError(`${client.kind === 'script' ? 'ERR ACL failure in script:' : 'NOPERM'} ${text}`);
}

function lostPermission(reason: Reason): string {
  if (reason === Reason.Command) return 'execute the command or subcommand';
  return reason === Reason.Key ? 'touch the specified keys' : 'access one of the channels used as arguments';
}
