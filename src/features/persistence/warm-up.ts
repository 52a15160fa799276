import { nextTurn, sleep } from '../../base/time/slices';
import type { Host } from './host';

const REST_MS = 1;

/**
 * During a server's first snapshot, V8 compiles the code for it on other threads. Where those share a core with a
 * server that never sleeps, each takes a whole turn of the scheduler while clients wait. A thread that wakes from
 * sleep goes first, so for as long as that lasts and clients are there, the snapshot rests between its slices.
 */
export class WarmUp {
  /** Each pass has code of its own. */
  private readonly coldSlices = { survey: 30, writing: 200 };
  private seenReads = 0;

  constructor(private readonly engine: Host) {}

  beforeSlice(pass: 'survey' | 'writing', isUrgent: boolean): Promise<void> {
    const { clock, stats } = this.engine;
    const hasClients = stats.reads !== this.seenReads;
    this.seenReads = stats.reads;
    const isCold = this.coldSlices[pass]-- > 0;
    return isCold && hasClients && !isUrgent ? sleep(clock, REST_MS) : nextTurn(clock);
  }
}
