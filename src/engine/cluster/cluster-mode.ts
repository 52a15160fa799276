// With `cluster-enabled`, the server is a cluster of one node. It never redirects, but it refuses all that a
// real cluster would, so that an app that passes its tests here does not meet CROSSSLOT later.

import { ReplyError } from '../../base/errors';
import type { Slice } from '../../base/slice';
import type { Args } from '../../resp/args';
import type { Command } from '../command';
import type { Engine } from '../engine';
import { type Guard, RoutingError, Stage } from '../guards';
import type { InfoFields, Service } from '../service';
import { slotOf } from './slots';

const CROSS_SLOT = new RoutingError("CROSSSLOT Keys in request don't hash to the same slot");
const SCRIPT_CROSSES = new ReplyError(
  'ERR Script attempted to access keys that do not hash to the same slot',
);
const ID_BYTES = 20;

function keysOf(command: Command, args: Args): Slice[] {
  return command.findKeys(args).map(({ index }) => args.key(index));
}

function shareSlot(keys: readonly Slice[]): boolean {
  return keys.length < 2 || new Set(keys.map(slotOf)).size === 1;
}

export class ClusterMode implements Service {
  readonly isEnabled: boolean;
  readonly nodeId: string = '';
  readonly shardId: string = '';
  /** The slots that the running script has used, if it must keep to one. */
  private scriptSlots: Set<number> | undefined;

  constructor({ config, random, dispatcher }: Engine) {
    this.isEnabled = config.get('cluster-enabled');
    if (!this.isEnabled) return;
    this.nodeId = random.secret(ID_BYTES).toString('hex');
    this.shardId = random.secret(ID_BYTES).toString('hex');
    dispatcher.guards.toggle(Stage.Cluster, this.guard, true);
  }

  /** For the commands that need more than one database. */
  forbid(commandName: string): void {
    if (this.isEnabled) throw new ReplyError(`ERR ${commandName} is not allowed in cluster mode`);
  }

  /** `keys` are those of a script that must keep to one slot, and undefined for one that need not. */
  beginScript(keys: readonly Slice[] | undefined): void {
    this.scriptSlots = keys && new Set(keys.map(slotOf));
  }

  info(section: string): InfoFields | undefined {
    if (section === 'cluster') return { cluster_enabled: Number(this.isEnabled) };
    return section === 'server' && this.isEnabled ? { redis_mode: 'cluster' } : undefined;
  }

  private readonly guard: Guard = (client, command, args) => {
    if (client.kind === 'script') return this.checkScriptCall(command, keysOf(command, args));
    if (client.kind !== 'normal') return;
    const requests = command.name === 'exec' ? (client.transaction?.requests ?? []) : [{ command, args }];
    if (!shareSlot(requests.flatMap((it) => keysOf(it.command, it.args)))) throw CROSS_SLOT;
  };

  private checkScriptCall({ name }: Command, keys: readonly Slice[]): void {
    if (!shareSlot(keys)) {
      throw new ReplyError(
        `ERR Command '${name}' in script attempted to access keys that don't hash to the same slot`,
      );
    }
    const { scriptSlots } = this;
    if (!scriptSlots || keys.length === 0) return;
    if (scriptSlots.size > 0 && !scriptSlots.has(slotOf(keys[0]))) throw SCRIPT_CROSSES;
    scriptSlots.add(slotOf(keys[0]));
  }
}
