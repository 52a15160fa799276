import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { echo } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { Consumer } from '../consumer';
import { StreamEvent } from '../events';
import type { Group } from '../group';
import type { StreamId } from '../id';
import type { Stream } from '../stream';
import { STREAM } from '../type';

export function noSuchKeyOrGroup(key: Slice, group: Slice, context = ''): ReplyError {
  const [keyName, groupName] = [echo(key, Infinity), echo(group, Infinity)];
  return new ReplyError(`NOGROUP No such key '${keyName}' or consumer group '${groupName}'${context}`);
}

/** For writing, by the command's first two words. */
export function openGroup(db: Database, args: Args): [Stream, Group] {
  const stream = db.write(args.key(1), STREAM);
  const group = stream?.group(args.bytes(2));
  if (!stream || !group) throw noSuchKeyOrGroup(args.key(1), args.bytes(2));
  return [stream, group];
}

export function requireGroup(stream: Stream, name: Slice): Group {
  const group = stream.group(name);
  if (group) return group;
  const [keyName, groupName] = [echo(stream.entry.key, Infinity), echo(name, Infinity)];
  throw new ReplyError(`NOGROUP No such consumer group '${groupName}' for key name '${keyName}'`);
}

/**
 * A consumer at work in its group, for one command. What it is given depends on the time and on the stream, so
 * each outcome is propagated as a command that states it outright.
 */
export class Membership {
  readonly consumer: Consumer;
  readonly now: number;
  private readonly key: Slice;

  /**
   * Creates the consumer if it is new. The stream must have been opened for writing. With `willClaim`, a claim is
   * sure to be propagated, and that creates the consumer too.
   */
  constructor(
    private readonly client: Client,
    readonly stream: Stream,
    readonly group: Group,
    name: Slice,
    willClaim = false,
  ) {
    this.key = stream.entry.key;
    this.now = client.db.keyspace.now;
    this.consumer = group.consumer(name) ?? this.join(name, willClaim);
    this.consumer.seenAt = this.now;
  }

  /** Makes an entry pending for this consumer. */
  take(id: StreamId, deliveredAt: number, deliveries: Int64): void {
    this.group.assign(id, this.consumer, deliveredAt, deliveries);
    if (this.client.effects.active) this.propagateClaim(id, deliveredAt, deliveries);
  }

  /** Forgets a pending entry that is no longer in the stream. */
  drop(id: StreamId): void {
    const { db, effects } = this.client;
    this.group.acknowledge(id);
    effects.rewrite(db, 'XACK', this.key, this.group.name, id);
  }

  private propagateClaim(id: StreamId, deliveredAt: number, deliveries: Int64): void {
    const { db, effects } = this.client;
    const target = [this.key, this.group.name, this.consumer.name];
    const outcome = ['TIME', deliveredAt, 'RETRYCOUNT', deliveries, 'FORCE', 'JUSTID'];
    effects.rewrite(db, 'XCLAIM', target, 0, id, ...outcome);
  }

  propagatePosition(): void {
    const { db, effects } = this.client;
    const { name, lastId, entriesRead } = this.group;
    effects.rewrite(db, 'XGROUP', 'SETID', this.key, name, lastId, 'ENTRIESREAD', entriesRead);
  }

  private join(name: Slice, willClaim: boolean): Consumer {
    const { db, effects } = this.client;
    const consumer = this.group.addConsumer(name, this.now);
    db.changed(this.key, StreamEvent.XgroupCreateconsumer);
    if (!willClaim) effects.rewrite(db, 'XGROUP', 'CREATECONSUMER', this.key, this.group.name, name);
    return consumer;
  }
}
