// With `cluster-enabled`, the server is a cluster of one node. It never redirects, but it refuses all that a
// real cluster would, so that an app that passes its tests here does not meet CROSSSLOT later.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { type Command, Flag } from '../../../engine/command';
import type { Dispatcher } from '../../../engine/dispatch/dispatcher';
import { type Guard, RoutingError, Stage } from '../../../engine/dispatch/guards';
import type { RequestQueue } from '../../../engine/dispatch/request-queue';
import type { Args } from '../../../resp/args';
import type { TransactionsOffer } from '../../offers/transactions';
import { slotOf } from '../slots';
import type { Topology } from '../topology/topology';

const CROSS_SLOT = new RoutingError("CROSSSLOT Keys in request don't hash to the same slot");
const SCRIPT_CROSSES = new ReplyError(
  'ERR Script attempted to access keys that do not hash to the same slot',
);
const NOT_SERVED = new RoutingError('CLUSTERDOWN Hash slot not served');
const DOWN = new RoutingError('CLUSTERDOWN The cluster is down');
const SCRIPT_NOT_SERVED = new ReplyError('ERR Script attempted to access a slot not served');
const SCRIPT_DOWN = new ReplyError('ERR Script attempted to execute a command while the cluster is down');

function keysOf(command: Command, args: Args): Slice[] {
  return command.findKeys(args).map(({ index }) => args.key(index));
}

/** The first key in a transaction, and the first in another slot if there is one. */
function queuedKeys(queue: RequestQueue): Slice[] {
  const keys: Slice[] = [];
  for (const request = queue.read(); keys.length < 2 && request.next(); ) {
    for (const key of keysOf(request.command, request.args)) {
      if (keys.length === 0 || slotOf(key) !== slotOf(keys[0])) keys.push(key.copy());
    }
  }
  return keys;
}

function shareSlot(keys: readonly Slice[]): boolean {
  return keys.length < 2 || new Set(keys.map(slotOf)).size === 1;
}

export class Router {
  /** The slots that the running script has used, if it must keep to one. */
  private scriptSlots: Set<number> | undefined;

  constructor(
    dispatcher: Dispatcher,
    private readonly transactions: TransactionsOffer,
    private readonly topology: Topology,
  ) {
    dispatcher.guards.toggle(Stage.Routing, this.guard, true);
  }

  beginScript(keys: readonly Slice[] | undefined): void {
    this.scriptSlots = keys && new Set(keys.map(slotOf));
  }

  private readonly guard: Guard = (client, command, args) => {
    if (client.kind === 'script') return this.checkScriptCall(command, keysOf(command, args));
    if (client.isReplaying) return;
    const queue = this.transactions.queueRunBy(client, command);
    const keys = queue ? queuedKeys(queue) : keysOf(command, args);
    if (!shareSlot(keys)) throw CROSS_SLOT;
    if (this.isUnassigned(keys)) throw NOT_SERVED;
    if (this.isDownFor(command, keys)) throw DOWN;
  };

  private isUnassigned(keys: readonly Slice[]): boolean {
    return keys.length > 0 && !this.topology.owners[slotOf(keys[0])];
  }

  /** Shard channels work as long as their own slot is served. */
  private isDownFor({ flags }: Command, keys: readonly Slice[]): boolean {
    return !this.topology.isUp && keys.length > 0 && !(flags & Flag.PubSub);
  }

  private checkScriptCall(command: Command, keys: readonly Slice[]): void {
    if (this.isUnassigned(keys)) throw SCRIPT_NOT_SERVED;
    if (!shareSlot(keys)) {
      throw new ReplyError(
        `ERR Command '${command.name}' in script attempted to access keys that don't hash to the same slot`,
      );
    }
    if (this.isDownFor(command, keys)) throw SCRIPT_DOWN;
    const { scriptSlots } = this;
    if (!scriptSlots || keys.length === 0) return;
    if (scriptSlots.size > 0 && !scriptSlots.has(slotOf(keys[0]))) throw SCRIPT_CROSSES;
    scriptSlots.add(slotOf(keys[0]));
  }
}
