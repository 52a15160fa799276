import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Member } from '../member';
import { HASH_RANGE, HashBags } from '../slot-keys/hash-bags';
import { listingOf, SlotListing } from '../slot-keys/slot-listing';
import { Trimmer } from '../slot-keys/trimmer';
import { UnservedKeys } from '../slot-keys/unserved-keys';
import { SLOT_COUNT } from '../slots';
import type { Host, Offers } from './host';
import { RequestSlots } from './request-slots';
import { Router } from './router';

const BAD_SLOT = new ReplyError('ERR Invalid slot');
const BAD_SLOT_OR_COUNT = new ReplyError('ERR Invalid slot or number of keys');

/** What follows for keys and requests from who has each slot. */
export class Routing {
  readonly requests: RequestSlots;
  readonly router: Router;
  readonly unserved: UnservedKeys;
  readonly trimmer: Trimmer;

  constructor(
    private readonly engine: Host,
    { cluster, transactions }: Offers,
    readonly member: Member,
  ) {
    const bags = new HashBags(engine.keyspace.storage.memory);
    engine.keyspace.listKeys((table) => new SlotListing(table, bags));
    this.requests = new RequestSlots(engine.registry.size, transactions);
    this.router = new Router(engine, member, this.requests);
    this.unserved = new UnservedKeys(engine, member.topology);
    this.trimmer = new Trimmer(engine, member.topology);
    this.trimmer.slotDone.add((done) => this.unserved.release((slot) => slot === done));
    cluster.scriptBegan.add((keys) => this.router.beginScript(keys));
  }

  /** With those that are due or hidden. */
  countKeys(slot: number): number {
    return listingOf(this.engine.keyspace.database(0).table).counts[slot];
  }

  /** Has a primary delete its keys of those slots that it neither owns nor imports. */
  trimStrays(slots: readonly number[] = [...Array(SLOT_COUNT).keys()]): void {
    if (this.member.topology.myself.isReplica) return;
    const strays = slots.filter((slot) => this.countKeys(slot) > 0 && !this.unserved.isServed(slot));
    if (strays.length === 0) return;
    this.engine.log.info(`Deleting the keys of ${strays.length} slots that this node does not have`);
    this.trimmer.trim(strays);
  }

  replyWithCount({ reply }: Client, args: Args): void {
    const slot = args.integer(2);
    if (slot < 0 || slot >= SLOT_COUNT) throw BAD_SLOT;
    reply.integer(this.unserved.isServed(slot) ? this.countKeys(slot) : 0);
  }

  /** Keys that are due are listed too, as in Redis: whoever empties a slot must not stop while it has any. */
  replyWithKeys({ db, reply }: Client, args: Args): void {
    const [slot, wanted] = [args.integer(2), args.integer(3)];
    if (slot < 0 || slot >= SLOT_COUNT || wanted < 0) throw BAD_SLOT_OR_COUNT;
    let left = this.unserved.isServed(slot) ? Math.min(wanted, this.countKeys(slot)) : 0;
    reply.array(left);
    for (let cursor = 0; left > 0 && cursor < HASH_RANGE; ) {
      const { entries, next } = listingOf(db.table).batch(slot, cursor, left);
      for (const { key } of entries) reply.bulk(key);
      left -= entries.length;
      cursor = next;
    }
  }
}
