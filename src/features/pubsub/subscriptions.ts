import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import { type HeapAllowance, heapBytesOf } from '../../engine/clients/heap-allowance';
import type { Hasher } from '../../memory/hasher';
import { NameMap } from '../../memory/name-map';

/** What a subscription counts for toward `maxmemory`, besides its name: about what it takes in Redis. */
const SUBSCRIPTION_BYTES = 128;

/** A channel or pattern, and who listens to it. */
export interface Topic {
  readonly name: Slice;
  readonly clients: Set<Client>;
}

/** One kind of subscription: channels, patterns or shard channels. */
export class Subscriptions {
  readonly topics = new Set<Topic>();
  bytes = 0;
  private readonly byName: NameMap<Topic>;
  private readonly byClient = new Map<Client, Set<Topic>>();

  constructor(
    hasher: Hasher,
    private readonly allowance: HeapAllowance,
  ) {
    this.byName = new NameMap(hasher);
  }

  find(name: Slice): Topic | undefined {
    return this.byName.get(name);
  }

  namesOf(client: Client): Slice[] {
    return [...(this.byClient.get(client) ?? [])].map((topic) => topic.name);
  }

  countOf(client: Client): number {
    return this.byClient.get(client)?.size ?? 0;
  }

  add(client: Client, name: Slice): void {
    const found = this.find(name);
    if (found?.clients.has(client)) return;
    this.allowance.take(client, heapBytesOf(name));
    const topic = found ?? this.addTopic(name);
    topic.clients.add(client);
    this.byClient.set(client, (this.byClient.get(client) ?? new Set<Topic>()).add(topic));
    client.subscriptionCount++;
    this.bytes += SUBSCRIPTION_BYTES + name.length;
  }

  remove(client: Client, name: Slice): void {
    const topic = this.find(name);
    if (!topic?.clients.delete(client)) return;
    this.allowance.giveBack(client, heapBytesOf(name));
    client.subscriptionCount--;
    this.bytes -= SUBSCRIPTION_BYTES + name.length;
    this.byClient.get(client)?.delete(topic);
    if (this.countOf(client) === 0) this.byClient.delete(client);
    if (topic.clients.size > 0) return;
    this.topics.delete(topic);
    this.byName.delete(name);
  }

  private addTopic(name: Slice): Topic {
    const topic = { name, clients: new Set<Client>() };
    topic.name = this.byName.set(name, topic);
    this.topics.add(topic);
    return topic;
  }
}
