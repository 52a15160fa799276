// A command that takes too long, which only a script can, is set aside so that the event loop can run.
//
// Until it ends, the data must look as if it were still running: time stands still, its effects stay one unit,
// no blocked client is served, work from timers waits, and its half-written reply is not sent. Keeping other
// clients' commands out is for a guard of the command's own.

import { type Client, Hold } from '../client';
import type { Engine } from '../engine';

export class Suspension {
  /** Whose command is set aside. */
  client: Client | undefined = undefined;
  /** What the callers of the command have left to do, innermost first. */
  private steps: (() => void)[] = [];
  private readonly turns: (() => void)[] = [];

  constructor(private readonly engine: Engine) {}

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

  /** Goes on with the command. `work` writes its reply, or calls `begin` again. */
  resume(work: () => void): void {
    const { engine } = this;
    const client = this.client as Client;
    const steps = [work, ...this.steps];
    this.steps = [];
    this.setClient(undefined);
    engine.dispatcher.current = client;
    engine.keyspace.access.enabled = client.touchesKeys;
    while (steps.length > 0 && !this.client) steps.shift()?.();
    engine.dispatcher.current = undefined;
    if (this.client) return void this.steps.push(...steps);

    client.proceed(Hold.Suspended);
    engine.endTurn();
    engine.outbox.flush(client);
    for (const turn of this.turns.splice(0)) engine.turn(turn);
  }

  private setClient(client: Client | undefined): void {
    this.client = client;
    this.engine.keyspace.isTimeHeld = client !== undefined;
    this.engine.effects.isHeld = client !== undefined;
  }
}
