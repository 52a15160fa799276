import { ReplyError } from '../../base/errors';

export const CLUSTER_DISABLED: ReplyError = new ReplyError('ERR This instance has cluster support disabled');

/** The state of a module that has one only in cluster mode, for a command that needs it. */
export function enabled<State>(state: State | undefined): State {
  if (state === undefined) throw CLUSTER_DISABLED;
  return state;
}
