import { Slice } from '../../base/bytes/slice';
import type { Engine } from '../../engine/engine';
import type { Database } from '../../store/database';
import type { KeyEvent } from '../../store/events';
import { classOfLetter, EventClass, parseEventClasses } from './event-classes';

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

  constructor(private readonly engine: Engine) {
    engine.config.watch('notify-keyspace-events', (letters) => {
      this.classes = parseEventClasses(letters);
      engine.keyspace.hooks.event.toggle(this.publish, this.classes !== 0);
    });
  }

  private readonly publish = (db: Database, key: Slice, event: KeyEvent): void => {
    const { pubsub } = this.engine;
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
