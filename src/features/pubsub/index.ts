import { defineModule } from '../../engine/module';
import * as commands from './commands';
import type { Host } from './host';
import { PubSub } from './pubsub';

export const pubsub = defineModule({
  name: 'pubsub',
  create: (engine: Host) => new PubSub(engine),
  commands,
  info: {
    Clients: ({ engine }) => ({
      pubsub_clients: [...engine.clients.values()].filter((it) => it.subscriptionCount > 0).length,
    }),
    Stats: ({ channels, patterns, shardChannels }) => ({
      pubsub_channels: channels.topics.size,
      pubsub_patterns: patterns.topics.size,
      pubsubshard_channels: shardChannels.topics.size,
    }),
  },
  clientFields: ({ channels, patterns, shardChannels }, client) => ({
    sub: channels.countOf(client),
    psub: patterns.countOf(client),
    ssub: shardChannels.countOf(client),
  }),
  clientFlags: (_, client) => ({ P: client.subscriptionCount > 0 }),
});
