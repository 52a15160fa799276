import type { Client } from '../client';

/** Where each client's last write ends in a stream of writes, for WAIT and WAITAOF. */
export class LastWrites {
  private readonly ends = new WeakMap<Client, number>();
  /** The latest is kept apart, so that a run of one client's writes costs two assignments each. */
  private writer: Client | undefined = undefined;
  private end = 0;

  /** `writer` is undefined for a write of the server's own. */
  note(writer: Client | undefined, end: number): void {
    if (this.writer && this.writer !== writer) this.ends.set(this.writer, this.end);
    this.writer = writer;
    this.end = end;
  }

  /** 0 if it has written nothing. */
  endFor(client: Client): number {
    return client === this.writer ? this.end : (this.ends.get(client) ?? 0);
  }
}
