import { ReplyError } from '../../base/errors';
import type { Args } from '../../resp/args';
import type { Client } from '../client';
import type { Command } from '../command';

/** What is asked before a command may run, in Redis's order: clients can see which refusal comes first. */
export enum Stage {
  /** Does the server take requests at all? */
  Availability,
  /** May this client make it? */
  Permission,
  /** Are its keys served here? */
  Routing,
  /** Is there memory for it? */
  Room,
  /** Could its writes be kept? */
  Durability,
  /** Does the part that the server or the client plays allow it? */
  Role,
  /** Is the data there yet? */
  Readiness,
  /** Is another command still running? */
  Busy,
  /** Must it wait? */
  Pause,
}

/** A refusal that tells the client where to go, so that no other may wrap it. */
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
    if (!present && !this.active) return;
    const others = this.listed.filter((it) => it.guard !== guard);
    this.listed = present ? [...others, { stage, guard }].sort((a, b) => a.stage - b.stage) : others;
    this.active = this.listed.length > 0;
  }

  /** Returns false if the command is put off. `only` limits the check to one stage. */
  admit(client: Client, command: Command, args: Args, only?: Stage): boolean {
    const { listed } = this;
    for (let i = 0; i < listed.length; i++) {
      const { stage, guard } = listed[i];
      if ((only === undefined || stage === only) && guard(client, command, args) === 'postpone') return false;
    }
    return true;
  }
}
