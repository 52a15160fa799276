// Tells when the clients in this process have done all that they are going to do.
//
// They share the server's event loop, so a client that has more to say says it within a few rounds. One that waits
// for something else, such as a real timer or another server, cannot be told from one that is done.

import { sleep } from '../../base/time/real-time';
import type { Host, Offers } from './host';
import { Party } from './party';

/** A reply takes two rounds to bring the next request. The rest are for clients that put their writes off. */
const QUIET_ROUNDS = 5;
/** How long clients that never stop are waited for: in milliseconds, and in rounds too, for a loaded machine. */
const PATIENCE = 2000;
/** Node's names for work in other threads that a client may be in the middle of: a host's lookup, or a file's I/O. */
const THREAD_WORK = /^(GetAddrInfoReq|FSReq)|CloseReq/;

export class Quiet {
  party: Party = new Party();
  /** Halved each time that it runs out, so that an endless chatter costs a move twice this at most. */
  private patience = PATIENCE;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
  ) {
    this.party.engines.add(engine);
  }

  /**
   * Resolves once nothing has been sent or received for some rounds. A `quietMs` lies between two such spells: in the
   * first a handler gets to set its timer, and in the second to act on it, however long this process was kept waiting.
   */
  async wait(quietMs = 0): Promise<void> {
    const { clock } = this.engine;
    const givesUpAt = clock.elapsedMs() + quietMs + this.patience;
    let rounds = 0;
    const mayGoOn = (): boolean => rounds++ < this.patience || clock.elapsedMs() < givesUpAt;
    let isQuiet = await this.awaitSpell(mayGoOn);
    for (let before = ''; isQuiet && quietMs > 0 && before !== this.traffic; ) {
      before = this.traffic;
      await sleep(quietMs);
      rounds += quietMs;
      isQuiet = (await this.awaitSpell(mayGoOn)) && (before === this.traffic || mayGoOn());
    }
    this.patience = isQuiet ? PATIENCE : this.patience / 2;
  }

  /** `mayGoOn` is asked after each round that was not quiet. Returns false if it says no. */
  private async awaitSpell(mayGoOn: () => boolean): Promise<boolean> {
    for (let quietRounds = 0; quietRounds < QUIET_ROUNDS; ) {
      for (const { outbox } of this.party.engines) outbox.flushAll();
      const [before, isWorking] = [this.traffic, this.isWorking];
      await this.offers.network.nextPoll();
      if (!isWorking && before === this.traffic) quietRounds++;
      else if (mayGoOn()) quietRounds = 0;
      else return false;
    }
    return true;
  }

  /** Changes whenever bytes move. */
  private get traffic(): string {
    let [events, unsentBytes] = [0, 0];
    for (const { stats, clients } of this.party.engines) {
      events += stats.connections + stats.reads + stats.writes;
      for (const client of clients.values()) unsentBytes += client.unsentBytes;
    }
    return `${events} ${unsentBytes}`;
  }

  private get isWorking(): boolean {
    return (
      [...this.party.engines].some(({ suspension }) => suspension.client !== undefined) ||
      process.getActiveResourcesInfo().some((name) => THREAD_WORK.test(name))
    );
  }
}
