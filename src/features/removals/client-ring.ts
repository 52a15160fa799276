import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import type { Database } from '../../store/database';
import type { Actors } from './actors';
import { carryOver } from './carry-over';
import { checkOf } from './check';
import { COMMAND_SHIFT, NO_COMMAND, RING_SLOTS, Ring, Word } from './ring';

const NOBODY = 0;

/** The ring of what commands remove, in which a run of removals shares one occasion. */
export class ClientRing extends Ring {
  /** Whether this lap has had anything but overwrites. */
  hasDeletions = false;
  // The newest occasion, and what it was made from.
  private occasion = -1;
  private clientId = NOBODY;
  private name = '';
  private user = '';
  private databaseId = 0;
  private time = 0;

  constructor(
    private readonly byServer: Ring,
    private readonly actors: Actors,
  ) {
    super();
  }

  /**
   * Returns the slot. The key must have been hashed, and `event` lacks the command. Most writes come through here,
   * deep inside callers that have used up what V8 will inline: in several functions, it takes twice as long.
   */
  append(db: Database, key: Slice, event: number, client: Client | undefined): number {
    const isSameOccasion =
      client !== undefined &&
      client.id === this.clientId &&
      db.id === this.databaseId &&
      db.keyspace.now === this.time &&
      client.name === this.name &&
      client.userName === this.user;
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
    this.clientId = NOBODY;
  }

  private openOccasion(db: Database, client: Client | undefined): void {
    if (this.next === RING_SLOTS && this.hasDeletions) {
      carryOver(this, this.byServer);
      this.hasDeletions = false;
    }
    if (this.next === this.capacity) this.makeRoom();
    this.occasion = (this.occasion + 1) % RING_SLOTS;
    this.clientId = client?.id ?? NOBODY;
    this.name = client?.name ?? '';
    this.user = client?.userName ?? '';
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
