import { Histogram } from '../../base/numbers/histogram';

/** Scripts can make up error codes, so only this many are told apart. */
const MAX_ERROR_CODES = 128;

/** Counters for INFO. Those of commands are indexed by `Command.id`. */
export class Stats {
  readonly calls: Float64Array;
  readonly rejectedCalls: Float64Array;
  readonly failedCalls: Float64Array;
  readonly errorsByCode = new Map<string, number>();
  errorReplies = 0;
  /** Those to a primary or a log, after which the data may differ from theirs. */
  unexpectedErrors = 0;
  connections = 0;
  rejectedConnections = 0;
  reads = 0;
  writes = 0;
  inputBytes = 0;
  outputBytes = 0;
  queryBufferDisconnections = 0;
  outputBufferDisconnections = 0;
  /** Those of the call that was timed last. */
  latestMicros = 0;
  /** Microseconds of the calls that had to be timed, and of the samples that stand for all other calls. */
  private readonly timed: (Histogram | undefined)[];
  private readonly sampled: (Histogram | undefined)[];

  constructor(commandCount: number) {
    this.calls = new Float64Array(commandCount);
    this.timed = new Array(commandCount).fill(undefined);
    this.sampled = new Array(commandCount).fill(undefined);
    this.rejectedCalls = new Float64Array(commandCount);
    this.failedCalls = new Float64Array(commandCount);
  }

  get commands(): number {
    return this.calls.reduce((sum, calls) => sum + calls, 0);
  }

  recordTime(id: number, elapsedMs: number, isSample: boolean): void {
    const histograms = isSample ? this.sampled : this.timed;
    histograms[id] ??= new Histogram();
    this.latestMicros = elapsedMs * 1000;
    histograms[id].record(this.latestMicros);
  }

  /** A command's times in microseconds, with its samples scaled up to the calls that they stand for. */
  timesOf(id: number): Histogram {
    const times = new Histogram();
    const [timed, sampled] = [this.timed[id], this.sampled[id]];
    if (timed) times.add(timed);
    if (sampled) times.add(sampled, Math.max(1, (this.calls[id] - times.count) / sampled.count));
    return times;
  }

  countError(message: string): void {
    this.errorReplies++;
    const code = /^(\S{1,31}) /.exec(message)?.[1] ?? 'ERR';
    const count = this.errorsByCode.get(code) ?? 0;
    if (count > 0 || this.errorsByCode.size < MAX_ERROR_CODES) this.errorsByCode.set(code, count + 1);
  }
}
