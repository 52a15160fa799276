import type { Slice } from '../../base/bytes/slice';
import { matchesGlob } from '../../base/glob';
import { Hook } from '../../base/hook';
import type { Client } from '../../engine/client';
import { VISIT_EFFORT } from '../../memory/memory';
import { MAX_REPLY_BYTES, Marker, ReplyWriter } from '../../resp/writer';
import type { RelayOffer } from '../offers/pubsub';
import type { Host } from './host';
import { Subscriptions, type Topic } from './subscriptions';

export class PubSub implements RelayOffer {
  readonly published: RelayOffer['published'] = new Hook();
  readonly deliveredToShard: RelayOffer['deliveredToShard'] = new Hook();
  readonly channels: Subscriptions;
  readonly patterns: Subscriptions;
  readonly shardChannels: Subscriptions;
  /** A message is encoded once for all of its receivers; only its first byte depends on the protocol. */
  private readonly frame: ReplyWriter;

  constructor(readonly engine: Host) {
    const { hasher } = engine.keyspace.storage;
    this.channels = new Subscriptions(hasher, engine.allowance);
    this.patterns = new Subscriptions(hasher, engine.allowance);
    this.shardChannels = new Subscriptions(hasher, engine.allowance);
    this.frame = new ReplyWriter(engine.blocks);
    engine.hooks.reset.add((client) => this.unsubscribeAll(client));
  }

  get hasListeners(): boolean {
    return this.channels.topics.size > 0 || this.patterns.topics.size > 0;
  }

  get subscriptionBytes(): number {
    return this.channels.bytes + this.patterns.bytes + this.shardChannels.bytes;
  }

  publish(channel: Slice, message: Slice): number {
    let deliveries = this.deliver(this.channels.find(channel), 'message', channel, message);
    if (this.patterns.topics.size === 0) return deliveries;
    this.engine.keyspace.storage.memory.spend(this.patterns.topics.size * (VISIT_EFFORT + channel.length));
    for (const topic of this.patterns.topics) {
      if (matchesGlob(topic.name, channel)) deliveries += this.deliver(topic, 'pmessage', channel, message);
    }
    return deliveries;
  }

  publishToShard(channel: Slice, message: Slice): number {
    return this.deliver(this.shardChannels.find(channel), 'smessage', channel, message);
  }

  closeShardChannels(test: (channel: Slice) => boolean): void {
    const { shardChannels } = this;
    for (const { name, clients } of shardChannels.topics) {
      for (const client of test(name) ? clients : []) {
        shardChannels.remove(client, name);
        const writer = this.engine.dispatcher.pushesTo(client);
        writer.push(3);
        writer.text('sunsubscribe');
        writer.bulk(name);
        writer.integer(shardChannels.countOf(client));
      }
    }
  }

  everySubscription(client: Client, test: (name: Slice, isPattern: boolean) => boolean): boolean {
    const { channels, patterns, shardChannels } = this;
    return [channels, patterns, shardChannels].every((kind) =>
      kind.namesOf(client).every((name) => test(name, kind === patterns)),
    );
  }

  private unsubscribeAll(client: Client): void {
    if (client.subscriptionCount === 0) return;
    for (const kind of [this.channels, this.patterns, this.shardChannels]) {
      for (const name of kind.namesOf(client)) kind.remove(client, name);
    }
  }

  private deliver(topic: Topic | undefined, kind: string, channel: Slice, message: Slice): number {
    if (!topic) return 0;
    const { frame } = this;
    frame.array(kind === 'pmessage' ? 4 : 3);
    frame.text(kind);
    if (kind === 'pmessage') frame.bulk(topic.name);
    frame.bulk(channel);
    frame.bulk(message);
    const deliveries = topic.clients.size;
    this.engine.keyspace.storage.memory.spend(deliveries * (VISIT_EFFORT + frame.length));
    for (const client of topic.clients) {
      const writer = this.engine.dispatcher.pushesTo(client);
      if (writer.length + frame.length > MAX_REPLY_BYTES) {
        client.disconnect();
        continue;
      }
      frame.block.setUint8(0, writer.protocol === 3 ? Marker.Push : Marker.Array);
      writer.raw(frame.block, 0, frame.length);
    }
    if (kind === 'smessage') this.deliveredToShard.emit(channel, deliveries * frame.length);
    frame.release();
    return deliveries;
  }
}
