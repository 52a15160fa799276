import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import type { StreamId } from '../id';
import type { Ledger } from '../idempotence/ledger';
import type { Producer } from '../idempotence/producer';
import type { Sweeper } from '../idempotence/sweeper';
import type { Stream } from '../stream';

/** A producer's idempotent ID, looked up in a stream that was opened for writing. */
export class Message {
  readonly ledger: Ledger;
  /** The ID of its entry, if the stream remembers one. */
  readonly known: StreamId | undefined;
  private readonly producer: Producer;

  constructor(
    private readonly client: Client,
    readonly stream: Stream,
    readonly producerName: Slice,
    readonly iid: Slice,
    sweeper: Sweeper,
  ) {
    this.ledger = stream.openLedger();
    sweeper.watch(client.db, stream, this.ledger);
    this.producer = this.ledger.openProducer(producerName);
    this.known = this.producer.find(iid);
  }

  /** After this, `record` cannot fail. */
  makeRoom(): void {
    this.producer.makeRoomFor(this.iid);
  }

  /** Remembers the entry, which must be in the stream, and propagates that. */
  record(id: StreamId): void {
    const { ledger, producer, iid } = this;
    const { db, effects } = this.client;
    const { key } = this.stream.entry;
    // A copy made the stream under its own settings.
    if (effects.active && ledger.added === 0)
      effects.rewrite(db, 'XCFGSET', key, 'IDMP-DURATION', ledger.seconds, 'IDMP-MAXSIZE', ledger.maxSize);
    // Only in a replay: it had expired in the original, and so had all before it.
    if (this.known) producer.forgetThrough(iid);
    ledger.record(producer, iid, id);
    if (effects.active) effects.rewrite(db, 'XIDMPRECORD', key, this.producerName, iid, id);
  }
}
