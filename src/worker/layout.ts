// Where a cluster's expiry streams are. See features/expiry-stream/shard-names.ts for the server's side.

import { Slice } from '../base/bytes/slice';
import { slotOf } from '../base/hash-slot';
import { SlotTags } from '../base/slot-tags';
import type { Address, Send } from './links';

const KEYS_PER_SCAN = 1000;

type NodeReply = [host: Buffer | null, port: number, id: Buffer];
type RangeReply = [first: number, last: number, primary: NodeReply, ...replicas: NodeReply[]];

export interface Layout {
  /** Differs if a slot has another primary. */
  readonly fingerprint: string;
  readonly nodes: readonly Address[];
  /** The stream that each shard writes to. */
  readonly homes: readonly string[];
  /** Those that they turn to while they give the slot of that one away. */
  readonly spares: readonly string[];
}

export class StreamNames {
  private readonly tags = new SlotTags();
  private readonly slot: number;
  private layout: Layout | undefined = undefined;

  constructor(private readonly stream: string) {
    this.slot = slotOf(Slice.of(Buffer.from(stream)));
  }

  /** From the reply of CLUSTER SLOTS. */
  layoutOf(reply: unknown): Layout {
    const ranges = (reply as RangeReply[]).toSorted(([a], [b]) => a - b);
    const fingerprint = ranges.map(([first, last, [, , id]]) => `${first}-${last}:${id}`).join();
    if (fingerprint === this.layout?.fingerprint) return this.layout;
    const owners: string[] = [];
    const nodes = new Map<string, Address>();
    for (const [first, last, ...servers] of ranges) {
      const owner = String(servers[0][2]);
      for (let slot = Number(first); slot <= last; slot++) owners[slot] = owner;
      for (const [host, port, id] of servers)
        if (host?.length) nodes.set(String(id), { host: String(host), port: Number(port) });
    }
    const [homes, spares] = [[] as string[], [] as string[]];
    for (const owner of new Set(owners.filter(Boolean))) {
      const home = this.nameIn((slot) => owners[slot] === owner);
      const spare = this.nameIn((slot) => owners[slot] === owner && slot !== home?.slot);
      if (home) homes.push(home.name);
      if (spare) spares.push(spare.name);
    }
    this.layout = { fingerprint, nodes: [...nodes.values()], homes, spares };
    return this.layout;
  }

  /** Walks a node's keys for streams that any shard has ever written to. */
  async search(send: Send): Promise<string[]> {
    const pattern = `{*}${this.stream.replace(/[*?[\]\\]/g, '\\$&')}*`;
    const names: string[] = [];
    let cursor = '0';
    do {
      const request = ['SCAN', cursor, 'MATCH', pattern, 'TYPE', 'stream', 'COUNT', String(KEYS_PER_SCAN)];
      const [next, keys] = (await send(request)) as [Buffer, Buffer[]];
      names.push(...keys.map(String));
      cursor = String(next);
    } while (cursor !== '0');
    return names.filter((name) => /^\{\d+\}(.*?)(:moving:[0-9a-f]+)?$/s.exec(name)?.[1] === this.stream);
  }

  private nameIn(hasSlot: (slot: number) => boolean): { name: string; slot: number } | undefined {
    if (hasSlot(this.slot)) return { name: this.stream, slot: this.slot };
    const found = this.tags.find(hasSlot);
    return found && { name: found.tag + this.stream, slot: found.slot };
  }
}
