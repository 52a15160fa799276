import { SYNTAX_ERROR } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Client } from '../client';
import { DATALESS, Flag } from '../command';

/** The flags of a command that reads or changes only its own connection. */
export const OWN_STATE: Flag = Flag.NoScript | DATALESS;
export const ADMIN: Flag = Flag.Admin | Flag.NoScript | DATALESS;

export const VARYING = 'nondeterministic_output';
export const UNORDERED = 'nondeterministic_output_order';
export const ALL_NODES = 'request_policy:all_nodes';
export const ON_ALL_NODES: readonly string[] = [ALL_NODES, 'response_policy:all_succeeded'];
export const ALL_SHARDS = 'request_policy:all_shards';
export const ON_ALL_SHARDS: readonly string[] = [ALL_SHARDS, 'response_policy:all_succeeded'];
export const REPORT_BY_SHARD: readonly string[] = [VARYING, ALL_SHARDS, 'response_policy:special'];

export function readSwitch(args: Args, index: number, on = 'ON', off = 'OFF'): boolean {
  if (!args.is(index, on) && !args.is(index, off)) throw SYNTAX_ERROR;
  return args.is(index, on);
}

export const WHO = ['no', 'yes', 'local'] as const;

/** Whether a setting of "yes", "no" or "local" lets this client do something dangerous. */
export function isEnabledFor({ caller }: Client, who: (typeof WHO)[number]): boolean {
  return who === 'yes' || (who === 'local' && (caller.link?.isLocal ?? false));
}
