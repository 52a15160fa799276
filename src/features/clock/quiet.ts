// Tells when the clients in this process have done all that they are going to do.
//
// They share the server's event loop, so a client that has more to say says it within a few rounds. One that waits
// for something else, such as a real timer or another server, cannot be told from one that is done.

import type { Host, Offers } from './host';

/** A reply takes two rounds to bring the next request. The rest are for clients that put their writes off. */
const QUIET_ROUNDS = 5;
/** How long clients that never stop are waited for: in milliseconds, and in rounds too, for a loaded machine. */
const PATIENCE = 2000;
/** Node's names for work in other threads that a client may be in the middle of: a host's lookup, or a file's I/O. */
const THREAD_WORK = /^(GetAddrInfoReq|FSReq)|CloseReq/;

export class Quiet {
  /** Halved each time that it runs out, so that an endless chatter costs a move twice this at most. */
  private patience = PATIENCE;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
  ) {}

  /** Resolves once nothing has been sent or received for some rounds, after `quietMs` of the same. */
  async wait(quietMs = 0): Promise<void> {
    const { clock, outbox } = this.engine;
    let [traffic, quietAt] = ['', Infinity];
    const givesUpAt = clock.elapsedMs() + quietMs + this.patience;
    for (let rounds = 0, quietRounds = 0; quietRounds < QUIET_ROUNDS; rounds++) {
      if (rounds > QUIET_ROUNDS + this.patience && clock.elapsedMs() > givesUpAt) {
        this.patience /= 2;
        return;
      }
      outbox.flushAll();
      if (traffic !== this.traffic || this.isWorking) {
        [traffic, quietAt, quietRounds] = [this.traffic, clock.elapsedMs() + quietMs, 0];
      }
      const counts = clock.elapsedMs() >= quietAt;
      await this.offers.network.nextPoll();
      if (counts && traffic === this.traffic) quietRounds++;
    }
    this.patience = PATIENCE;
  }

  /** Changes whenever bytes move. */
  private get traffic(): string {
    const { stats, clients } = this.engine;
    let unsentBytes = 0;
    for (const client of clients.values()) unsentBytes += client.unsentBytes;
    return `${stats.connections + stats.reads + stats.writes} ${unsentBytes}`;
  }

  private get isWorking(): boolean {
    return (
      this.engine.suspension.client !== undefined ||
      process.getActiveResourcesInfo().some((name) => THREAD_WORK.test(name))
    );
  }
}
