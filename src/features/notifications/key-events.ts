import { Slice } from '../../base/bytes/slice';
import type { Database } from '../../store/database';
import type { KeyEvent } from '../../store/events';
import type { PubSubOffer } from '../offers/pubsub';
import { classOfLetter, EventClass, parseEventClasses } from './event-classes';
import type { Host } from './host';

/** What one kind of event in one database needs, made once. */
interface Names {
  readonly event: Slice;
  readonly eventChannel: Slice;
  readonly keyChannelPrefix: string;
}

/** Publishes keyspace events, as `notify-keyspace-events` asks. */
export class Notifications {
  private classes = 0;
  private readonly names = new Map<KeyEvent, Names[]>();

  constructor(
    engine: Host,
    private readonly pubsub: PubSubOffer,
  ) {
    engine.config.watch('notify-keyspace-events', (letters) => {
      this.classes = parseEventClasses(letters);
      engine.keyspace.hooks.event.toggle(this.publish, this.classes !== 0);
    });
  }

  private readonly publish = (db: Database, key: Slice, event: KeyEvent): void => {
    const { pubsub } = this;
    if (!(this.classes & classOfLetter(event.classLetter)) || !pubsub.hasListeners) return;
    const names = this.namesOf(db, event);
    if (this.classes & EventClass.KeyspaceChannel) {
      pubsub.publish(Slice.of(names.keyChannelPrefix + key.toString()), names.event);
    }
    if (this.classes & EventClass.KeyeventChannel) pubsub.publish(names.eventChannel, key);
  };

  private namesOf({ id }: Database, event: KeyEvent): Names {
    let byDatabase = this.names.get(event);
    if (!byDatabase) {
      byDatabase = [];
      this.names.set(event, byDatabase);
    }
    byDatabase[id] ??= {
      event: Slice.of(event.name),
      eventChannel: Slice.of(`__keyevent@${id}__:${event.name}`),
      keyChannelPrefix: `__keyspace@${id}__:`,
    };
    return byDatabase[id];
  }
}
