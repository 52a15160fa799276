import type { Slice } from '../../base/bytes/slice';
import type { Client, Identity } from '../../engine/client';
import type { Database } from '../../store/database';
import type { Actors } from './actors';
import { carryOver } from './carry-over';
import { checkOf } from './check';
import type { Host } from './host';
import { COMMAND_SHIFT, NO_COMMAND, RING_SLOTS, Ring, Word } from './ring';

/** The ring of what commands remove, in which a run of removals shares one occasion. */
export class ClientRing extends Ring {
  /** Whether this lap has had anything but overwrites. */
  hasDeletions = false;
  // The newest occasion, and what it was made from.
  private occasion = -1;
  private identity: Identity | undefined = undefined;
  private databaseId = 0;
  private time = 0;

  constructor(
    private readonly byServer: Ring,
    private readonly actors: Actors,
    private readonly dispatcher: Host['dispatcher'],
  ) {
    super();
  }

  /**
   * Returns the slot. The key must have been hashed, and `event` lacks the command. Most writes come through here,
   * deep inside callers that have used up what V8 will inline, so it is not split into helpers.
   */
  append(db: Database, key: Slice, event: number): number {
    const client = this.dispatcher.current;
    const isSameOccasion =
      client !== undefined &&
      client.identity === this.identity &&
      db.id === this.databaseId &&
      db.keyspace.now === this.time;
    if (!isSameOccasion || this.next === this.capacity) this.openOccasion(db, client);
    const command = client?.transaction?.running ?? client?.lastCommand;
    const { words } = this;
    const at = this.next * Word.Count;
    words[at + Word.Hash] = key.hash;
    words[at + Word.Check] = checkOf(db.id, key);
    words[at + Word.Event] = event | ((command?.id ?? NO_COMMAND) << COMMAND_SHIFT);
    words[at + Word.Occasion] = this.occasion;
    return this.next++;
  }

  /** The server's ring has had a removal, which later ones here must be known to follow. */
  closeOccasion(): void {
    this.identity = undefined;
  }

  private openOccasion(db: Database, client: Client | undefined): void {
    if (this.next === RING_SLOTS && this.hasDeletions) {
      carryOver(this, this.byServer);
      this.hasDeletions = false;
    }
    if (this.next === this.capacity) this.makeRoom();
    this.occasion = (this.occasion + 1) % RING_SLOTS;
    this.identity = client?.identity;
    this.databaseId = db.id;
    this.time = db.keyspace.now;
    this.occasions.set(
      this.occasion,
      db.id,
      this.time,
      this.byServer.count,
      client && this.actors.of(client),
    );
  }
}
