import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { matchesGlob } from '../../base/glob';
import type { Client } from '../../engine/client';
import { heapBytesOf } from '../../engine/clients/heap-allowance';
import { command, DATALESS, type Declared, Flag, subcommand } from '../../engine/command';
import type { KeySpec } from '../../engine/commands/key-specs';
import { subcommandSyntaxError } from '../../engine/commands/registry';
import { Target } from '../../engine/effects/effects';
import type { Args } from '../../resp/args';
import type { PubSub } from './pubsub';

type Kind = 'channels' | 'patterns' | 'shardChannels';

const SUBSCRIBING = Flag.PubSub | Flag.NoScript | DATALESS | Flag.WhileSubscribed;
const PUBLISHING = Flag.PubSub | DATALESS | Flag.Fast | Flag.MayReplicate;
const NOT_IN_MULTI = new ReplyError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");

/** Shard channels are routed as keys are. */
function shardKeys(kind: Kind, last: number): KeySpec[] {
  return kind === 'shardChannels' ? [{ use: 'not_key', begin: 1, find: { last, step: 1 } }] : [];
}

function confirm(pubsub: PubSub, client: Client, action: string, kind: Kind, name: Slice | undefined): void {
  const shardCount = pubsub.shardChannels.countOf(client);
  // A confirmation is a push, which CLIENT REPLY OFF does not silence.
  const writer = client.mutedReplies > 0 ? pubsub.engine.dispatcher.pushesTo(client) : client.reply;
  writer.push(3);
  writer.text(action);
  writer.bulkOrNil(name);
  writer.integer(kind === 'shardChannels' ? shardCount : client.subscriptionCount - shardCount);
}

function subscriber(action: string, kind: Kind, parameter: string, summary: string): Declared<PubSub> {
  return command({
    syntax: `${action.toUpperCase()} ${parameter} [${parameter} ...]`,
    summary,
    flags: SUBSCRIBING | Flag.DenyOom,
    moreKeys: shardKeys(kind, -1),
    run(client, args, pubsub: PubSub) {
      if (kind === 'shardChannels' && client.transaction) throw NOT_IN_MULTI;
      const names = args.range(1);
      // All or none, since an error takes back the confirmations.
      pubsub.engine.allowance.check(
        client,
        names.reduce((sum, name) => sum + heapBytesOf(name), 0),
      );
      for (const name of names) {
        pubsub[kind].add(client, name);
        confirm(pubsub, client, action, kind, name);
      }
    },
  });
}

function unsubscriber(action: string, kind: Kind, parameter: string, summary: string): Declared<PubSub> {
  return command({
    syntax: `${action.toUpperCase()} [${parameter} [${parameter} ...]]`,
    summary,
    flags: SUBSCRIBING,
    moreKeys: shardKeys(kind, -1),
    run(client, args, pubsub: PubSub) {
      const subscriptions = pubsub[kind];
      const names = args.count > 1 ? args.range(1) : subscriptions.namesOf(client);
      if (names.length === 0) confirm(pubsub, client, action, kind, undefined);
      for (const name of names) {
        subscriptions.remove(client, name);
        confirm(pubsub, client, action, kind, name);
      }
    },
  });
}

export const subscribe = subscriber('subscribe', 'channels', 'channel', 'Listens to channels.');
export const psubscribe = subscriber(
  'psubscribe',
  'patterns',
  'pattern',
  'Listens to channels that match globs.',
);
export const ssubscribe = subscriber(
  'ssubscribe',
  'shardChannels',
  'shardchannel',
  'Listens to shard channels.',
);
export const unsubscribe = unsubscriber('unsubscribe', 'channels', 'channel', 'Stops listening to channels.');
export const punsubscribe = unsubscriber('punsubscribe', 'patterns', 'pattern', 'Stops listening to globs.');
export const sunsubscribe = unsubscriber(
  'sunsubscribe',
  'shardChannels',
  'shardchannel',
  'Stops listening to shard channels.',
);

function passOn({ db, effects }: Client, args: Args, { published }: PubSub, isSharded: boolean): void {
  if (published.active) published.emit(args.bytes(1), args.bytes(2), isSharded);
  else effects.record(db, args, Target.Replicas);
}

export const publish = command({
  syntax: 'PUBLISH channel message',
  summary: "Sends a message to a channel's listeners.",
  flags: PUBLISHING,
  run(client, args, pubsub: PubSub) {
    client.reply.integer(pubsub.publish(args.bytes(1), args.bytes(2)));
    passOn(client, args, pubsub, false);
  },
});

export const spublish = command({
  syntax: 'SPUBLISH shardchannel message',
  summary: "Sends a message to a shard channel's listeners.",
  flags: PUBLISHING,
  moreKeys: shardKeys('shardChannels', 0),
  run(client, args, pubsub: PubSub) {
    client.reply.integer(pubsub.publishToShard(args.bytes(1), args.bytes(2)));
    passOn(client, args, pubsub, true);
  },
});

function channelLister(word: string, kind: Kind, summary: string): Declared<PubSub> {
  return subcommand({
    syntax: `PUBSUB ${word} [pattern]`,
    summary,
    flags: Flag.PubSub | DATALESS,
    run({ reply }, args, pubsub: PubSub) {
      if (args.count > 3) throw subcommandSyntaxError(args);
      const topics = [...pubsub[kind].topics];
      const shown = topics.filter(({ name }) => args.count === 2 || matchesGlob(args.bytes(2), name));
      reply.array(shown.length);
      for (const { name } of shown) reply.bulk(name);
    },
  });
}

function listenerCounter(word: string, kind: Kind, summary: string): Declared<PubSub> {
  return subcommand({
    syntax: `PUBSUB ${word} [channel [channel ...]]`,
    summary,
    flags: Flag.PubSub | DATALESS,
    run({ reply }, args, pubsub: PubSub) {
      reply.array((args.count - 2) * 2);
      for (const name of args.range(2)) {
        reply.bulk(name);
        reply.integer(pubsub[kind].find(name)?.clients.size ?? 0);
      }
    },
  });
}

export const channels = channelLister('CHANNELS', 'channels', 'Lists the channels that have listeners.');
export const shardchannels = channelLister(
  'SHARDCHANNELS',
  'shardChannels',
  'Lists the shard channels that have listeners.',
);
export const numsub = listenerCounter('NUMSUB', 'channels', 'Counts the listeners of channels.');
export const shardnumsub = listenerCounter(
  'SHARDNUMSUB',
  'shardChannels',
  'Counts the listeners of shard channels.',
);

export const numpat = subcommand({
  syntax: 'PUBSUB NUMPAT',
  summary: 'Counts the globs that have listeners.',
  flags: Flag.PubSub | DATALESS,
  run: ({ reply }, _args, pubsub: PubSub) => reply.integer(pubsub.patterns.topics.size),
});
