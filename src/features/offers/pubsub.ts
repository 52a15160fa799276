import type { Slice } from '../../base/bytes/slice';
import type { Hook } from '../../base/hook';
import type { Client } from '../../engine/client';

export interface PubSubOffer {
  /** Of all clients, as `maxmemory` counts them. */
  readonly subscriptionBytes: number;
  /** Whether `publish` could reach anyone. */
  readonly hasListeners: boolean;
  /** Returns the number of deliveries. */
  publish(channel: Slice, message: Slice): number;
  /** Whether each channel and pattern that the client listens to passes the test. */
  everySubscription(client: Client, test: (name: Slice, isPattern: boolean) => boolean): boolean;
}

/** For what carries messages between servers. */
export interface RelayOffer extends PubSubOffer {
  /** A client has published. While this has a listener, messages stay out of the replicas' stream. */
  readonly published: Hook<[channel: Slice, message: Slice, isSharded: boolean]>;
  /** `bytes` are those that all of its listeners here got together. */
  readonly deliveredToShard: Hook<[channel: Slice, bytes: number]>;
  publishToShard(channel: Slice, message: Slice): number;
  /** Unsubscribes all from the shard channels that pass the test, and tells them so. */
  closeShardChannels(test: (channel: Slice) => boolean): void;
}
