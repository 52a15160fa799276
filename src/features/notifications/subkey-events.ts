import { Slice } from '../../base/bytes/slice';
import type { Database } from '../../store/database';
import type { KeyEvent } from '../../store/events';
import type { PubSubOffer } from '../offers/pubsub';
import { classOfLetter, EventClass, parseEventClasses } from './event-classes';
import type { Host } from './host';

const SUBKEY_CHANNELS =
  EventClass.SubkeyspaceChannel |
  EventClass.SubkeyeventChannel |
  EventClass.SubkeyspaceitemChannel |
  EventClass.SubkeyspaceeventChannel;

/** A name behind its length, so that it may hold any delimiter. */
function sized(name: Slice): string {
  return `${name.length}:${name}`;
}

/** Publishes which fields an event was about, on the four channels of Redis 8.8. */
export class SubkeyNotifications {
  private classes = 0;

  constructor(
    engine: Host,
    private readonly pubsub: PubSubOffer,
  ) {
    engine.config.watch('notify-keyspace-events', (letters) => {
      this.classes = parseEventClasses(letters);
      engine.keyspace.hooks.memberEvent.toggle(this.publish, (this.classes & SUBKEY_CHANNELS) !== 0);
    });
  }

  private readonly publish = (db: Database, key: Slice, event: KeyEvent, names: readonly Slice[]): void => {
    const { classes } = this;
    const { pubsub } = this;
    if (!(classes & classOfLetter(event.classLetter)) || !pubsub.hasListeners) return;
    const send = (kind: string, topic: string, message: string): void =>
      void pubsub.publish(Slice.of(`__${kind}@${db.id}__:${topic}`), Slice.of(message));
    const keyName = key.toString();
    const list = names.map(sized).join(',');
    if (classes & EventClass.SubkeyspaceChannel) send('subkeyspace', keyName, `${event.name}|${list}`);
    if (classes & EventClass.SubkeyeventChannel) send('subkeyevent', event.name, `${sized(key)}|${list}`);
    // On this channel a newline ends the key, so a key that has one could pass for another.
    if (classes & EventClass.SubkeyspaceitemChannel && !keyName.includes('\n')) {
      for (const name of names) send('subkeyspaceitem', `${keyName}\n${name}`, event.name);
    }
    if (classes & EventClass.SubkeyspaceeventChannel)
      send('subkeyspaceevent', `${event.name}|${keyName}`, list);
  };
}
