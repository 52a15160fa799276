/** The state of a background save or rewrite. */
export class Task {
  /** How many have started. */
  count = 0;
  /** Since the last success. */
  failures = 0;
  lastSeconds = -1;
  private failedAt = -Infinity;
  private running: { control: AbortController; startedAt: number; ended: Promise<void> } | undefined;

  constructor(private readonly elapsedMs: () => number) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  get currentSeconds(): number {
    return this.running ? Math.floor((this.elapsedMs() - this.running.startedAt) / 1000) : -1;
  }

  /** Infinity after a success. */
  get msSinceFailure(): number {
    return this.elapsedMs() - this.failedAt;
  }

  get status(): string {
    return this.failures === 0 ? 'ok' : 'err';
  }

  /** `onEnd` gets the error if the work failed, and nothing if it succeeded or was cancelled. */
  start(work: (signal: AbortSignal) => Promise<void>, onEnd: (error?: unknown) => void): void {
    const control = new AbortController();
    const end = (error?: unknown): void => {
      const { aborted } = control.signal;
      this.lastSeconds = this.currentSeconds;
      this.running = undefined;
      if (!aborted) this.record(error === undefined);
      onEnd(aborted ? undefined : error);
    };
    this.count++;
    this.running = { control, startedAt: this.elapsedMs(), ended: work(control.signal).then(end, end) };
  }

  record(succeeded: boolean): void {
    this.failures = succeeded ? 0 : this.failures + 1;
    this.failedAt = succeeded ? -Infinity : this.elapsedMs();
  }

  /** It replaces no file from here on. The promise is for the end of its clean-up, and never rejects. */
  cancel(): Promise<void> | undefined {
    this.running?.control.abort();
    return this.running?.ended;
  }
}
