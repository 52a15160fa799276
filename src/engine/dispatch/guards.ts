import { ReplyError } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Client } from '../client';
import type { Command } from '../command';

/** The order in which Redis checks whether a command may run; clients can see which refusal comes first. */
export enum Stage {
  Fault,
  Access,
  Cluster,
  Memory,
  Disk,
  Replication,
  Loading,
  Busy,
  Pause,
}

/** A refusal that a cluster client acts on, so that not even EXEC wraps it in another. */
export class RoutingError extends ReplyError {}

/**
 * Refuses a command by throwing a `ReplyError`, or puts it off by returning "postpone": the client then waits
 * until `engine.resumePostponed()`. A guard also sees the calls of scripts, which cannot be put off.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: most guards return nothing.
export type Guard = (client: Client, command: Command, args: Args) => 'postpone' | void;

/** The checks before each command. A feature is listed only while it is on. */
export class Guards {
  active = false;
  private listed: readonly { readonly stage: Stage; readonly guard: Guard }[] = [];

  toggle(stage: Stage, guard: Guard, present: boolean): void {
    const others = this.listed.filter((it) => it.guard !== guard);
    this.listed = present ? [...others, { stage, guard }].sort((a, b) => a.stage - b.stage) : others;
    this.active = this.listed.length > 0;
  }

  /** Returns false if the command is put off. `only` limits the check to one stage. */
  admit(client: Client, command: Command, args: Args, only?: Stage): boolean {
    for (const { stage, guard } of this.listed) {
      if ((only === undefined || stage === only) && guard(client, command, args) === 'postpone') return false;
    }
    return true;
  }
}
