import type { Host } from './host';

/**
 * Work on the files that a command calls for, and that its reply must not overtake. It waits for the end of the
 * outermost command, so that no file gets half of a transaction; on a replica, until the stream has been counted.
 */
export class BeforeReplies {
  private readonly jobs = new Set<() => void>();

  constructor(private readonly engine: Host) {}

  /** The job must not throw. */
  add(job: () => void): void {
    this.jobs.add(job);
    this.listen(true);
  }

  private listen(on: boolean): void {
    this.engine.dispatcher.finished.toggle(this.run, on);
    this.engine.hooks.turnEnded.toggle(this.run, on);
  }

  private readonly run = (): void => {
    const { dispatcher, keyspace } = this.engine;
    if (dispatcher.depth > 0 || keyspace.replaying) return;
    const jobs = [...this.jobs];
    this.jobs.clear();
    this.listen(false);
    for (const job of jobs) job();
  };
}
