// What last removed each key, for as far back as two rings reach.
//
// Expiries and evictions have a ring of their own, so that the far more frequent overwrites and deletions cannot push
// them out. An answer must be the key's last removal, never an earlier one that the other ring has kept longer. So
// a client's removal is also written over the key's slot in the server's ring, and counts only for as long as that
// ring has dropped nothing that came after it.

import { Block, copyBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Hasher } from '../../memory/hasher';
import { NULL } from '../../memory/memory';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { TimedMember } from '../../store/entries/value-type';
import type { KeyTable } from '../../store/key-table';
import { Cause, type RemovalWitness } from '../../store/removals';
import type { AclOffer } from '../offers/acl';
import { Actors } from './actors';
import type { Host } from './host';
import { Extent, MAX_MEMBER_BYTES, NO_COMMAND, NO_SLOT, type Removal, RING_SLOTS, Ring } from './ring';
import { IndexedRing } from './ring-index';

/** A larger database that is flushed or swapped gets one slot for all of its keys. */
const MAX_KEYS_NOTED_APART = 1000;
const UNNAMED = -1;

export class Removals implements RemovalWitness<Database> {
  private byServer = new IndexedRing();
  private byClients = new Ring();
  private readonly actors = new Actors();
  private readonly hasher: Hasher;
  /** What is known of the removal that is reported next: the deadline behind it, and a member's name. */
  private deadline = NO_DEADLINE;
  private isLapse = false;
  private readonly memberStart = Block.allocate(MAX_MEMBER_BYTES);
  private memberLength = UNNAMED;

  constructor(
    readonly engine: Host,
    readonly acl: AclOffer,
  ) {
    this.hasher = engine.keyspace.storage.hasher;
  }

  start(): void {
    const { hooks } = this.engine.keyspace;
    this.engine.config.watch('removal-record', (isOn) => {
      hooks.witness = isOn ? this : undefined;
      hooks.keyExpiring.toggle(this.keyExpiring, isOn);
      hooks.keyLapsing.toggle(this.keyLapsing, isOn);
      hooks.memberExpiring.toggle(this.memberExpiring, isOn);
      hooks.memberLapsing.toggle(this.memberLapsing, isOn);
      hooks.replaced.toggle(this.replaced, isOn);
      if (!isOn) this.clear();
    });
  }

  clear(): void {
    this.byServer = new IndexedRing();
    this.byClients = new Ring();
  }

  lastOf(db: Database, key: Slice): Removal | undefined {
    const { byServer, byClients } = this;
    const hash = this.hasher.of(key);
    const found = byServer.find(db.id, key, hash);
    if (found !== NO_SLOT) return byServer.ring.read(found);
    for (let age = 0; age < byClients.size; age++) {
      const slot = byClients.slotOfAge(age);
      const isOfAll = byClients.extentAt(slot) === Extent.Database;
      if (isOfAll ? byClients.databaseAt(slot) === db.id : byClients.isOfKey(slot, db.id, key, hash)) {
        const removal = byClients.read(slot);
        return byServer.ring.taken - removal.stamp <= RING_SLOTS ? removal : undefined;
      }
    }
    return undefined;
  }

  keyRemoved(db: Database, key: Slice, cause: Cause): void {
    this.record(db, key, cause, Extent.Key);
  }

  noteMember({ block, start, length }: Slice): void {
    copyBytes(block, start, this.memberStart, 0, Math.min(length, MAX_MEMBER_BYTES));
    this.memberLength = length;
  }

  membersRemoved(db: Database, key: Slice, cause: Cause, wereLast: boolean): void {
    const named = this.memberLength === UNNAMED ? 0 : Extent.Named;
    this.record(db, key, cause, (wereLast ? Extent.Key : Extent.Members) | named);
    this.memberLength = UNNAMED;
  }

  private record(db: Database, key: Slice, cause: Cause, extent: Extent): void {
    const { byServer } = this;
    const hash = this.hasher.of(key);
    if (this.deadline !== NO_DEADLINE) return this.recordExpiry(byServer.add(db.id, key, hash), extent);
    if (cause !== Cause.Evicted) this.fill(this.byClients, this.takeClientSlot(db, key, hash), cause, extent);
    const slot = cause === Cause.Evicted ? byServer.add(db.id, key, hash) : byServer.find(db.id, key, hash);
    if (slot !== NO_SLOT) this.fill(byServer.ring, slot, cause, extent);
  }

  private takeClientSlot(db: Database, key: Slice, hash: number): number {
    const { byClients } = this;
    const slot = byClients.take();
    byClients.setKey(slot, db.id, key, hash);
    byClients.setStamp(slot, this.byServer.ring.taken);
    return slot;
  }

  /** A command that merely came upon what was due is not to blame. */
  private recordExpiry(slot: number, extent: Extent): void {
    const { ring } = this.byServer;
    this.fill(ring, slot, Cause.Expired, extent);
    ring.setStamp(slot, this.deadline);
    if (!this.isLapse) ring.setAgent(slot, NO_COMMAND, undefined);
    this.deadline = NO_DEADLINE;
    this.isLapse = false;
  }

  private fill(ring: Ring, slot: number, cause: Cause, extent: Extent): void {
    const { keyspace, dispatcher } = this.engine;
    const client = dispatcher.current;
    const command = client?.transaction?.running ?? client?.lastCommand;
    ring.setEvent(slot, cause, extent, keyspace.now);
    ring.setAgent(slot, command?.id ?? NO_COMMAND, client && this.actors.of(client));
    if (extent & Extent.Named) ring.setMember(slot, this.memberStart, this.memberLength);
  }

  private readonly keyExpiring = (_db: Database, _entry: Entry, deadline: number): void => {
    this.deadline = deadline;
  };

  private readonly keyLapsing = (db: Database, entry: Entry, deadline: Int64): void => {
    this.deadline = Number(deadline);
    this.isLapse = true;
    if (!entry.indexed) this.keyRemoved(db, entry.key, Cause.Expired);
  };

  private readonly memberExpiring = (_db: Database, _entry: Entry, { name, deadline }: TimedMember): void => {
    this.deadline = deadline;
    this.noteMember(name);
  };

  private readonly memberLapsing = (db: Database, entry: Entry, member: TimedMember): void => {
    this.memberExpiring(db, entry, member);
    this.isLapse = true;
  };

  private readonly replaced = (db: Database, previous: KeyTable, how: 'flush' | 'swap'): void => {
    const cause = how === 'flush' ? Cause.Flushed : Cause.Renamed;
    if (previous.size > MAX_KEYS_NOTED_APART) this.recordAll(db, previous, cause);
    else previous.index.forEach((handle) => void this.keyRemoved(db, previous.open(handle).key, cause));
  };

  private recordAll(db: Database, previous: KeyTable, cause: Cause): void {
    this.fill(this.byClients, this.takeClientSlot(db, Slice.empty(), 0), cause, Extent.Database);
    const { ring } = this.byServer;
    for (let slot = 0; slot < ring.size; slot++) {
      const wasThere = ring.databaseAt(slot) === db.id && previous.index.find(ring.hashAt(slot)) !== NULL;
      if (wasThere) this.fill(ring, slot, cause, Extent.Database);
    }
  }
}
