// Some collections must step over their due members to hide them, so a command on one with a million would hold up
// every client. Its own client waits instead, while the expiry cycle removes them in slices.

import type { Hook } from '../../base/hook';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Args } from '../../resp/args';
import type { ExpiryCycle } from '../../store/expiry/expiry-cycle';
import type { Keyspace } from '../../store/keyspace';
import { type Client, Hold } from '../client';
import type { Command } from '../command';

interface Host {
  readonly keyspace: Keyspace;
  readonly expiryCycle: ExpiryCycle;
  readonly hooks: { readonly turnEnded: Hook };
  resumePostponed(): void;
}

export class Backlog {
  /** Clients wait until all that was due by this time is gone. */
  private awaited = NO_DEADLINE;

  constructor(private readonly engine: Host) {}

  /** Puts the request off if its first key has more due members than one step removes. */
  holdsBack(client: Client, command: Command | undefined, args: Args): boolean {
    const { keyspace, hooks } = this.engine;
    const at = command?.firstKey ?? 0;
    if (at <= 0 || at >= args.count || client.kind !== 'normal' || keyspace.isTimeHeld) return false;
    const { expiry, storage } = keyspace;
    const key = args.key(at);
    if (!expiry.isBehindOn(client.db, key)) return false;
    if (this.awaited === NO_DEADLINE) {
      expiry.stepOn(client.db, key);
      if (!expiry.isBehindOn(client.db, key)) return false;
      this.awaited = storage.dueThrough;
      hooks.turnEnded.toggle(this.resumeIfCleared, true);
    }
    client.hold(Hold.Postponed);
    return true;
  }

  private readonly resumeIfCleared = (): void => {
    const { keyspace, hooks, expiryCycle } = this.engine;
    if (keyspace.expiry.isActive && keyspace.expiry.nextRemoval <= this.awaited) return expiryCycle.hurry();
    this.awaited = NO_DEADLINE;
    hooks.turnEnded.toggle(this.resumeIfCleared, false);
    this.engine.resumePostponed();
  };
}
