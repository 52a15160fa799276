import type { Slice } from '../../base/bytes/slice';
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
