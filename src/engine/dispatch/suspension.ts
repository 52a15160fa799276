// A command that takes too long, which only a script can, is set aside so that the event loop can run.
//
// Until it ends, the data must look as if it were still running: time stands still, its effects stay one unit,
// no blocked client is served, work from timers waits, and its half-written reply is not sent. Keeping other
// clients' commands out is for a guard of the command's own.

import type { Keyspace } from '../../store/keyspace';
import { type Client, Hold } from '../client';
import type { Effects } from '../effects/effects';

export class Suspension {
  /** Whose command is set aside. */
  client: Client | undefined = undefined;
  /** What the callers of the command have left to do, innermost first. */
  private steps: (() => void)[] = [];
  private readonly turns: (() => void)[] = [];

  constructor(
    private readonly keyspace: Keyspace,
    private readonly effects: Effects,
  ) {}

  /** For the running command, which then returns without a reply. Its `Args` will be reused. */
  begin(client: Client): void {
    client.hold(Hold.Suspended);
    this.setClient(client);
  }

  /** For a caller that finds the command suspended. */
  andThen(step: () => void): void {
    this.steps.push(step);
  }

  deferTurn(work: () => void): void {
    this.turns.push(work);
  }

  /** For `Engine.resume`. Runs the work and what its callers have left, until the command ends or is set aside again. */
  proceed(work: () => void): void {
    const steps = [work, ...this.steps];
    this.steps = [];
    this.setClient(undefined);
    while (steps.length > 0 && !this.client) steps.shift()?.();
    this.steps.push(...steps);
  }

  takeDeferredTurns(): (() => void)[] {
    return this.turns.splice(0);
  }

  private setClient(client: Client | undefined): void {
    this.client = client;
    this.keyspace.isTimeHeld = client !== undefined;
    this.effects.isHeld = client !== undefined;
  }
}
