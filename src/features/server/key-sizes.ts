// INFO keysizes and streams. No write keeps a tally: the keys are counted when somebody looks.
//
// A few keys are counted on the spot. Of more, INFO shows the latest census and starts the next, which goes on in the
// background at a gentle pace, or as fast as other clients allow if one is waiting for it.

import type { Timer } from '../../base/time/clock';
import { runSlice, SLICE_MS } from '../../base/time/slices';
import type { Fields } from '../../engine/modules/declaration';
import { Census, type Scope, type Section } from './census';
import type { Host } from './host';

const MAX_KEYS_ON_THE_SPOT = 1024;
const GENTLE_SLICE_MS = 0.25;
const GENTLE_INTERVAL_MS = 5;
/** The rest after a census, as a multiple of its length. With the gentle pace, that makes a hundredth of the CPU. */
const REST_FACTOR = 4;

interface Running {
  readonly census: Census;
  readonly state: string;
  readonly startedAt: number;
  readonly waiters: readonly (() => void)[];
}

export class KeySizes {
  private latest: Pick<Running, 'census' | 'state'> | undefined = undefined;
  private running: Running | undefined = undefined;
  private timer: Timer | undefined = undefined;
  private restsUntil = 0;
  /** They came after the running census began, and get the next. */
  private readonly waiters: (() => void)[] = [];

  constructor(private readonly engine: Host) {}

  /** Whether `fieldsOf` would describe the keys as they are. */
  get isCurrent(): boolean {
    return this.keyCount <= MAX_KEYS_ON_THE_SPOT || this.latest?.state === this.state;
  }

  fieldsOf(section: Section): Fields {
    if (section === 'streams' && !this.scope.countsGroups) return {};
    if (this.latest?.state !== this.state) this.refresh();
    return this.latest?.census.fieldsOf(section) ?? {};
  }

  /** Resolves after a census that begins no sooner than now. */
  recount(): Promise<void> {
    return new Promise((resolve) => {
      this.waiters.push(resolve);
      if (!this.running?.waiters.length) this.begin();
    });
  }

  stop(): void {
    this.timer?.cancel();
  }

  private get keyCount(): number {
    return this.engine.keyspace.databases.reduce((sum, { table }) => sum + table.size, 0);
  }

  private get scope(): Scope {
    const { config } = this.engine;
    return { countsMemory: config.get('key-memory-histograms'), countsGroups: config.get('stream-stats') };
  }

  /** Differs after anything that could change the counts. */
  private get state(): string {
    const { keyspace } = this.engine;
    return [
      keyspace.changes,
      this.keyCount,
      keyspace.stats.expiredMembers,
      ...Object.values(this.scope),
    ].join();
  }

  private newCensus(): Census {
    return new Census(this.engine.keyspace, this.scope);
  }

  private refresh(): void {
    if (this.keyCount <= MAX_KEYS_ON_THE_SPOT) {
      this.latest = { census: this.newCensus(), state: this.state };
      while (this.latest.census.step());
    } else if (!this.running && this.engine.clock.elapsedMs() >= this.restsUntil) this.begin();
  }

  private begin(): void {
    const startedAt = this.engine.clock.elapsedMs();
    this.running = {
      census: this.newCensus(),
      state: this.state,
      startedAt,
      waiters: this.waiters.splice(0),
    };
    this.schedule(this.running);
  }

  private schedule(running: Running): void {
    const { clock } = this.engine;
    const isAwaited = running.waiters.length > 0;
    const work = (): void => {
      if (runSlice(clock, running.census.step, isAwaited ? SLICE_MS : GENTLE_SLICE_MS))
        this.schedule(running);
      else this.finish(running);
    };
    this.timer?.cancel();
    this.timer = isAwaited ? clock.soon(work) : clock.every(GENTLE_INTERVAL_MS, work);
  }

  private finish(running: Running): void {
    const now = this.engine.clock.elapsedMs();
    this.timer?.cancel();
    this.latest = running;
    this.running = undefined;
    this.restsUntil = now + (now - running.startedAt) * REST_FACTOR;
    for (const resolve of running.waiters) resolve();
    if (this.waiters.length > 0) this.begin();
  }
}
