// What last removed each key, for as far back as two rings reach.
//
// Expiries and evictions have a ring of their own, so that the far more frequent overwrites and deletions cannot push
// them out. A removal only appends to its ring, and all searching is left to the rare question. An answer must not be
// an earlier removal that one ring has kept longer than the other: see `lastOf` and `carryOver`.

import { Block, copyBytes } from '../../base/bytes/block';
import { Slice, UNHASHED } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import type { Hasher } from '../../memory/hasher';
import { NULL } from '../../memory/memory';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { TimedMember } from '../../store/entries/value-type';
import type { KeyTable } from '../../store/key-table';
import { Cause, type RemovalWitness } from '../../store/removals';
import type { AclOffer } from '../offers/acl';
import { Actors } from './actors';
import { checkOf } from './check';
import { ClientRing } from './client-ring';
import type { Host } from './host';
import {
  EXTENT_SHIFT,
  Extent,
  eventOf,
  MAX_MEMBER_BYTES,
  NO_COMMAND,
  NO_SLOT,
  type Removal,
  RING_SLOTS,
  Ring,
} from './ring';

/** A larger database that is flushed or swapped gets one slot for all of its keys. */
const MAX_KEYS_NOTED_APART = 1000;
/** Stands for them. It is never hashed, which tells it from the empty key. */
const ALL_KEYS = Slice.empty();
const OVERWRITE = Cause.Overwritten | (Extent.Key << EXTENT_SHIFT);

/** Whether a deadline is behind the removal that is reported next. */
enum Expiring {
  No,
  /** A command that came upon it is not to blame. */
  Due,
  Lapsed,
}

export class Removals implements RemovalWitness<Database> {
  private readonly actors = new Actors();
  private byServer = new Ring();
  private byClients: ClientRing;
  private readonly hasher: Hasher;
  // What is known of the removal that is reported next.
  private expiring = Expiring.No;
  private deadline = 0;
  private member: Slice | undefined = undefined;
  private memberLength = 0;
  /** For the start of a name that is freed before then. */
  private readonly memberCopy = new Slice(Block.allocate(MAX_MEMBER_BYTES), 0, MAX_MEMBER_BYTES);

  constructor(
    readonly engine: Host,
    readonly acl: AclOffer,
  ) {
    this.hasher = engine.keyspace.storage.hasher;
    this.byClients = new ClientRing(this.byServer, this.actors, engine.dispatcher);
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
    this.byServer = new Ring();
    this.byClients = new ClientRing(this.byServer, this.actors, this.engine.dispatcher);
  }

  lastOf({ id }: Database, key: Slice): Removal | undefined {
    const { byServer, byClients } = this;
    const [hash, check] = [this.hasher.of(key), checkOf(id, key)];
    const servers = byServer.findNewest(hash, check);
    let clients = byClients.findNewest(hash, check);
    // Otherwise the server's slot says whether the key went with a whole database.
    if (servers === NO_SLOT || clients !== NO_SLOT) {
      clients = byClients.newerOf(clients, byClients.findNewest(UNHASHED, checkOf(id, ALL_KEYS)));
    }
    // With no slot of its own there, the key may still have been in any that the server's ring has dropped.
    const after = servers === NO_SLOT ? byServer.count - RING_SLOTS - 1 : byServer.numberAt(servers);
    if (clients !== NO_SLOT && byClients.stampAt(clients) > after) return byClients.read(clients);
    return servers === NO_SLOT ? undefined : byServer.read(servers);
  }

  keyOverwritten(db: Database, key: Slice): void {
    this.byClients.append(db, key, OVERWRITE);
  }

  noteMember(name: Slice): void {
    this.member = name;
    this.memberLength = name.length;
  }

  removed(db: Database, key: Slice, cause: Cause, isKeyGone: boolean): void {
    const { member } = this;
    const extent = (isKeyGone ? Extent.Key : Extent.Members) | (member ? Extent.Named : 0);
    const ring = this.expiring !== Expiring.No || cause === Cause.Evicted ? this.byServer : this.byClients;
    if (key.hash === UNHASHED) this.hasher.of(key);
    const slot =
      ring === this.byServer
        ? this.recordServers(db, key, cause, extent)
        : this.byClients.append(db, key, cause | (extent << EXTENT_SHIFT));
    if (ring !== this.byServer) this.byClients.hasDeletions = true;
    if (!member) return;
    ring.setMember(slot, member, this.memberLength);
    this.member = undefined;
  }

  private recordServers(db: Database, key: Slice, cause: Cause, extent: Extent): number {
    const { expiring } = this;
    const client = expiring === Expiring.Due ? undefined : this.engine.dispatcher.current;
    const command = client?.transaction?.running ?? client?.lastCommand;
    const event = eventOf(
      expiring === Expiring.No ? cause : Cause.Expired,
      extent,
      command?.id ?? NO_COMMAND,
    );
    this.expiring = Expiring.No;
    this.byClients.closeOccasion();
    return this.byServer.add(
      key.hash,
      checkOf(db.id, key),
      event,
      db,
      this.deadline,
      client && this.actors.of(client),
    );
  }

  private readonly keyExpiring = (_db: Database, _entry: Entry, deadline: number): void => {
    this.expiring = Expiring.Due;
    this.deadline = deadline;
  };

  private readonly keyLapsing = (db: Database, entry: Entry, deadline: Int64): void => {
    this.expiring = Expiring.Lapsed;
    this.deadline = Number(deadline);
    if (!entry.indexed) this.removed(db, entry.key, Cause.Expired, true);
  };

  private readonly memberExpiring = (db: Database, entry: Entry, { name, deadline }: TimedMember): void => {
    this.keyExpiring(db, entry, deadline);
    copyBytes(name.block, name.start, this.memberCopy.block, 0, Math.min(name.length, MAX_MEMBER_BYTES));
    this.member = this.memberCopy;
    this.memberLength = name.length;
  };

  private readonly memberLapsing = (db: Database, entry: Entry, member: TimedMember): void => {
    this.memberExpiring(db, entry, member);
    this.expiring = Expiring.Lapsed;
  };

  private readonly replaced = (db: Database, previous: KeyTable, how: 'flush' | 'swap'): void => {
    const cause = how === 'flush' ? Cause.Flushed : Cause.Renamed;
    if (previous.size > MAX_KEYS_NOTED_APART) this.recordAll(db, previous, cause);
    else if (previous.size > 0)
      previous.index.forEach((handle) => void this.removed(db, previous.open(handle).key, cause, true));
  };

  private recordAll(db: Database, previous: KeyTable, cause: Cause): void {
    const { byServer, byClients } = this;
    const event = cause | (Extent.Database << EXTENT_SHIFT);
    const removal = byClients.read(byClients.append(db, ALL_KEYS, event));
    for (let slot = 0; slot < byServer.size; slot++) {
      const wasThere =
        byServer.databaseAt(slot) === db.id && previous.index.find(byServer.hashAt(slot)) !== NULL;
      if (wasThere) byServer.overwrite(slot, removal);
    }
  }
}
