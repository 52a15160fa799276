// In a cluster the stream must be in a slot that this node has, and is not giving away. Where the name's own slot is
// not one, it gets the least hash tag that is. A replica that takes over comes to the same name, and so can a reader.

import { Slice } from '../../base/bytes/slice';
import { SlotTags } from '../../base/slot-tags';
import type { Database } from '../../store/database';
import type { ClusterOffer } from '../offers/cluster';
import type { Host } from './host';

const MOVING = ':moving:';
const SUFFIX_BYTES = 8;

export class ShardNames {
  private readonly tags = new SlotTags();
  private home: ReturnType<SlotTags['find']> = undefined;
  private layoutVersion = -1;
  /** By slot, for a node that has no settled one. */
  private readonly refuges = new Map<number, { readonly tag: string; suffix: string }>();

  constructor(
    private readonly engine: Host,
    private readonly cluster: ClusterOffer,
  ) {}

  /** What `name` is called on this node, for an expiry of `expiring`. */
  localise(db: Database, name: Slice, expiring: Slice): Slice {
    const { cluster } = this;
    if (cluster.isSettled(cluster.slotOf(name))) return name;
    if (this.layoutVersion !== cluster.layoutVersion || (this.home && !cluster.isSettled(this.home.slot))) {
      this.layoutVersion = cluster.layoutVersion;
      this.home = this.tags.find((slot) => cluster.isSettled(slot));
      if (this.home) this.refuges.clear();
    }
    return this.home
      ? Slice.of(`${this.home.tag}${name}`)
      : this.refugeIn(db, cluster.slotOf(expiring), name);
  }

  /** Undoes `localise`, for a byte string that may have come from any node. */
  plainNameOf(key: string): string {
    return key.replace(new RegExp(`^\\{\\d+\\}|${MOVING}[0-9a-f]+$`, 'g'), '');
  }

  /**
   * A node that is giving its last slot away key by key, or getting its first, writes in that slot, and the stream
   * moves like any key there. Each time that it has gone it takes a new name, which clashes with none at the other end.
   */
  private refugeIn(db: Database, slot: number, name: Slice): Slice {
    const refuge = this.refuges.get(slot) ?? {
      tag: this.tags.find((it) => it === slot)?.tag as string,
      suffix: '',
    };
    const key = (): Slice => Slice.of(`${refuge.tag}${name}${MOVING}${refuge.suffix}`);
    if (!db.table.find(key())) refuge.suffix = this.engine.random.secret(SUFFIX_BYTES).toString('hex');
    this.refuges.set(slot, refuge);
    return key();
  }
}
