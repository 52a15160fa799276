import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import type { Args } from '../../resp/args';
import { CommandLog } from './command-log';
import type { Host } from './host';

/** Below this threshold even a quick command may count as slow, so sampling will not do. */
const MIN_SAMPLED_THRESHOLD_MS = 1;
const MAX_SPIKES = 160;

export interface Spike {
  readonly timeSeconds: number;
  ms: number;
}

export interface LatencyEvent {
  /** The worst of each second that had one, the oldest first. */
  readonly spikes: Spike[];
  worstMs: number;
}

export interface SlowTotals {
  readonly count: number;
  readonly sumMs: number;
  readonly maxMs: number;
}

const NO_TOTALS: SlowTotals = { count: 0, sumMs: 0, maxMs: 0 };

/** Keeps what took too long, for SLOWLOG and LATENCY. */
export class SlowWork {
  readonly log: CommandLog;
  readonly events = new Map<string, LatencyEvent>();
  /** Of all that the log has taken, whether or not it still has them. */
  totals: SlowTotals = NO_TOTALS;
  private logMs = Infinity;
  private spikeMs = Infinity;

  constructor(private readonly engine: Host) {
    this.log = new CommandLog(engine, 'slowlog-max-len');
    engine.dispatcher.slow.add(this.commandWasSlow);
    engine.config.watch('slowlog-log-slower-than', (micros) => {
      this.logMs = micros < 0 ? Infinity : micros / 1000;
      this.setThreshold();
    });
    engine.config.watch('latency-monitor-threshold', (ms) => {
      this.spikeMs = ms === 0 ? Infinity : ms;
      this.setThreshold();
    });
  }

  /** Notes the event for LATENCY, if it reached the threshold. */
  recordLatency(name: string, elapsedMs: number): void {
    if (elapsedMs < this.spikeMs) return;
    const timeSeconds = Math.floor(this.engine.keyspace.now / 1000);
    const ms = Math.floor(elapsedMs);
    const event = this.events.get(name) ?? { spikes: [], worstMs: 0 };
    this.events.set(name, event);
    event.worstMs = Math.max(event.worstMs, ms);
    const last = event.spikes.at(-1);
    if (last?.timeSeconds === timeSeconds) last.ms = Math.max(last.ms, ms);
    else if (event.spikes.push({ timeSeconds, ms }) > MAX_SPIKES) event.spikes.shift();
  }

  resetStats(): void {
    this.totals = NO_TOTALS;
  }

  private setThreshold(): void {
    const { dispatcher } = this.engine;
    dispatcher.slowMs = Math.min(this.logMs, this.spikeMs);
    dispatcher.timeEverything('low threshold', dispatcher.slowMs < MIN_SAMPLED_THRESHOLD_MS);
  }

  private readonly commandWasSlow = (
    client: Client,
    command: Command,
    args: Args,
    elapsedMs: number,
  ): void => {
    if (client.kind === 'log') return;
    this.recordLatency(command.flags & Flag.Fast ? 'fast-command' : 'command', elapsedMs);
    if (elapsedMs < this.logMs || !this.log.add(client, command, args, Math.floor(elapsedMs * 1000))) return;
    const { count, sumMs, maxMs } = this.totals;
    this.totals = { count: count + 1, sumMs: sumMs + elapsedMs, maxMs: Math.max(maxMs, elapsedMs) };
  };
}
