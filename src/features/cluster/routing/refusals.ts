import { ReplyError } from '../../../base/errors';
import type { Signature } from '../../../engine/commands/signature';
import { RoutingError } from '../../../engine/dispatch/guards';

/** Why a request is not served here. */
export enum Refusal {
  CrossSlot,
  Unassigned,
  Down,
  DownForWrites,
  /** Some of its keys have moved, and others have not. */
  Split,
  Ask,
  Moved,
}

/** Those that name no other node. */
export type PlainRefusal = Exclude<Refusal, Refusal.Ask | Refusal.Moved>;

export const FOR_CLIENTS: Readonly<Record<PlainRefusal, RoutingError>> = {
  [Refusal.CrossSlot]: new RoutingError("CROSSSLOT Keys in request don't hash to the same slot"),
  [Refusal.Unassigned]: new RoutingError('CLUSTERDOWN Hash slot not served'),
  [Refusal.Down]: new RoutingError('CLUSTERDOWN The cluster is down'),
  [Refusal.DownForWrites]: new RoutingError('CLUSTERDOWN The cluster is down and only accepts read commands'),
  [Refusal.Split]: new RoutingError('TRYAGAIN Multiple keys request during rehashing of slot'),
};

export const SCRIPT_CROSSES: ReplyError = new ReplyError(
  'ERR Script attempted to access keys that do not hash to the same slot',
);

/** A script cannot go elsewhere half way. */
export function forScript(refusal: Refusal, { name }: Signature): ReplyError {
  const elsewhere = 'Script attempted to access a non local key in a cluster node';
  const texts: Record<Refusal, string> = {
    [Refusal.CrossSlot]: `Command '${name}' in script attempted to access keys that don't hash to the same slot`,
    [Refusal.Unassigned]: 'Script attempted to access a slot not served',
    [Refusal.Down]: 'Script attempted to execute a command while the cluster is down',
    [Refusal.DownForWrites]:
      'Script attempted to execute a write command while the cluster is down and readonly',
    [Refusal.Split]: `Unable to execute command '${name}' in script because undeclared keys were accessed during rehashing of the slot`,
    [Refusal.Ask]: elsewhere,
    [Refusal.Moved]: elsewhere,
  };
  return new ReplyError(`ERR ${texts[refusal]}`);
}
