// Which stream of writes the data comes from, and how far along it is.
//
// A name and an offset stand for one exact state of the data, on every server that knows the name. So whenever
// the data could change without the stream saying so, the history gets a new name. A promoted replica also
// remembers the old name up to the point where the two part, and its siblings can go on from there.

import type { Random } from '../../base/random';
import { PagedBytes } from './paged-bytes';
import { ID_LENGTH } from './protocol';

export class History {
  /** The name that it had up to an offset. */
  previous: { readonly id: string; readonly offset: number } | undefined = undefined;
  /** The latest part of the stream. Without it, nothing is counted and the name is of no use. */
  backlog: PagedBytes | undefined = undefined;
  /** On a replica, the database that the primary's stream has selected at `offset`. */
  databaseId = 0;
  private restingOffset = 0;
  private name: string | undefined = undefined;

  constructor(private readonly random: Random) {}

  /** Made up when it is first asked for, which on most servers is never. */
  get id(): string {
    this.name ??= this.newId();
    return this.name;
  }

  /** How many bytes the stream has had. */
  get offset(): number {
    return this.backlog?.end ?? this.restingOffset;
  }

  newId(): string {
    return this.random.secret(ID_LENGTH / 2).toString('hex');
  }

  /** Starts to count and keep the stream, at a state that owes nothing to the history so far. */
  begin(id: string = this.newId(), offset: number = this.offset): void {
    this.name = id;
    this.previous = undefined;
    this.backlog = new PagedBytes(offset);
  }

  /** Goes on from here under another name. */
  branch(id: string = this.newId()): void {
    this.previous = { id: this.id, offset: this.offset };
    this.name = id;
  }

  forget(): void {
    this.restingOffset = this.offset;
    this.name = undefined;
    this.previous = this.backlog = undefined;
  }

  /** Whether the backlog leads from that state to the present one. */
  continues(id: string, offset: number): boolean {
    const { backlog, previous } = this;
    if (!backlog || offset < backlog.start || offset > backlog.end) return false;
    return id === this.id || (id === previous?.id && offset <= previous.offset);
  }
}
