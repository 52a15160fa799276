/** Scripts can make up error codes, so only this many are told apart. */
const MAX_ERROR_CODES = 128;

/** Counters for INFO. Those of commands are indexed by `Command.id`. */
export class Stats {
  readonly calls: Float64Array;
  /** Quick commands are timed by sampling: `timedMs` is the time of `timedCalls` calls. */
  readonly timedCalls: Float64Array;
  readonly timedMs: Float64Array;
  readonly rejectedCalls: Float64Array;
  readonly failedCalls: Float64Array;
  readonly errorsByCode = new Map<string, number>();
  errorReplies = 0;
  connections = 0;
  rejectedConnections = 0;
  reads = 0;
  writes = 0;
  inputBytes = 0;
  outputBytes = 0;
  queryBufferDisconnections = 0;
  outputBufferDisconnections = 0;

  constructor(commandCount: number) {
    this.calls = new Float64Array(commandCount);
    this.timedCalls = new Float64Array(commandCount);
    this.timedMs = new Float64Array(commandCount);
    this.rejectedCalls = new Float64Array(commandCount);
    this.failedCalls = new Float64Array(commandCount);
  }

  get commands(): number {
    return this.calls.reduce((sum, calls) => sum + calls, 0);
  }

  countError(message: string): void {
    this.errorReplies++;
    const code = /^(\S{1,31}) /.exec(message)?.[1] ?? 'ERR';
    const count = this.errorsByCode.get(code) ?? 0;
    if (count > 0 || this.errorsByCode.size < MAX_ERROR_CODES) this.errorsByCode.set(code, count + 1);
  }
}
