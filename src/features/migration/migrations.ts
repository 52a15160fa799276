// Redis stops altogether until a MIGRATE is over. Here only the commands on its keys wait; see `Departures`. Inside a
// transaction all commands wait, so that none sees half of it.

import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Client } from '../../engine/client';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Entry } from '../../store/entries/entry';
import { Connections } from './connections';
import { type Departure, Departures } from './departures';
import type { Host, Offers } from './host';
import { type Migration, Packer, type Parcel, transfer } from './transfer';

const CANNOT_WAIT = new ReplyError('ERR MIGRATE cannot be used inside a script');

/** One MIGRATE that is under way. */
interface Flight {
  readonly client: Client;
  readonly migration: Migration;
  /** None for a copy. */
  readonly departures: readonly Departure[];
  readonly beganAsReplica: boolean;
  /** Runs work that touches the data. */
  inTurn(work: () => void): void;
  /** Writes the reply. */
  answer(write: () => void): void;
}

const postponeAll: Guard = () => 'postpone';

export class Migrations {
  readonly connections: Connections;
  private readonly departures: Departures;
  private readonly packer: Packer;
  private isStopped = false;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
  ) {
    const { network, cluster, transactions } = offers;
    this.connections = new Connections(network, cluster.isSecure);
    this.departures = new Departures(engine, transactions);
    this.packer = new Packer(engine.config, cluster.isEnabled);
  }

  /** Answers the client, now or at the end. */
  begin(client: Client, migration: Migration, keys: readonly Slice[]): void {
    const { db } = client;
    const keepsTies = !migration.copies && this.isSlotMoving(keys[0]);
    const pack = (key: Slice, entry: Entry | undefined): Parcel[] => {
      const departure = { db, key: key.copy(), keepsTies, isTimed: false, hasArrived: false, isStale: false };
      return entry ? [this.packer.pack(departure, entry, migration.replaces)] : [];
    };
    const parcels = keys.flatMap((key) => pack(key, db.readAny(key)));
    if (keepsTies) for (const key of this.partnersOf(client, keys)) parcels.push(...pack(key, db.peek(key)));
    if (parcels.length === 0) return client.reply.simple('NOKEY');
    if (client.kind !== 'normal') throw CANNOT_WAIT;
    const departures = migration.copies ? [] : parcels.flatMap(({ departure }) => departure ?? []);
    for (const departure of departures) this.departures.hold(departure);
    const waiting = client.transaction ? this.suspend(client) : this.park(client);
    const beganAsReplica = this.engine.keyspace.expiry.isReplica;
    this.send({ client, migration, departures, beganAsReplica, ...waiting }, parcels);
  }

  stop(): void {
    this.isStopped = true;
    this.connections.closeAll();
  }

  private isSlotMoving(key: Slice | undefined): boolean {
    const { cluster } = this.offers;
    return cluster.isEnabled && key !== undefined && !cluster.isSettled(cluster.slotOf(key));
  }

  /**
   * The other keys that these are tied to, however indirectly, as by the rules of time series. They would all leave
   * with the slot, but a tie holds only while its ends are on one server.
   */
  private partnersOf(client: Client, keys: readonly Slice[]): Slice[] {
    const { db } = client;
    const { acl, cluster } = this.offers;
    const mayTake = (key: Slice): boolean =>
      cluster.slotOf(key) === cluster.slotOf(keys[0]) &&
      !this.departures.has(key) &&
      acl.mayUsePrefix(client, db.id, key.toString(), true);
    const found = new Map(keys.map((key) => [key.toString(), key]));
    const namedCount = found.size;
    for (const key of found.values()) {
      const entry = db.peek(key);
      const partners = entry && db.table.types.of(entry).ties?.partners(entry, (name) => db.peek(name));
      for (const { key: name } of partners ?? []) if (mayTake(name)) found.set(name.toString(), name.copy());
    }
    return [...found.values()].slice(namedCount);
  }

  private park(client: Client): Pick<Flight, 'inTurn' | 'answer'> {
    const { engine } = this;
    const wait = engine.blocking.park(client, { until: Infinity });
    const asClient = (work: () => void): void => {
      // The deletion is the client's own write, for its next WAIT.
      engine.dispatcher.current = client;
      work();
      engine.effects.endUnit();
      engine.dispatcher.current = undefined;
    };
    return {
      inTurn: (work) => engine.turn(() => asClient(work)),
      answer: (write) => engine.blocking.answer(wait, write),
    };
  }

  private suspend(client: Client): Pick<Flight, 'inTurn' | 'answer'> {
    const { engine } = this;
    engine.dispatcher.guards.toggle(Stage.Pause, postponeAll, true);
    engine.suspension.begin(client);
    return {
      inTurn: (work) => engine.resume(work),
      answer(write) {
        engine.dispatcher.guards.toggle(Stage.Pause, postponeAll, false);
        write();
      },
    };
  }

  private send(flight: Flight, parcels: readonly Parcel[]): void {
    const { migration } = flight;
    const land = (error?: unknown): void => {
      if (!this.isStopped) flight.inTurn(() => this.land(flight, error));
    };
    this.connections
      .use(migration, migration.timeoutMs, (target) => transfer(target, migration, parcels))
      .then(() => land(), land);
  }

  private land(flight: Flight, error: unknown): void {
    const stale = flight.departures.filter(({ isStale }) => isStale);
    if (error !== undefined || stale.length === 0) return this.conclude(flight, error);
    try {
      this.resend(flight, stale);
    } catch (failure) {
      this.conclude(flight, failure);
    }
  }

  /** This time all writes wait, or a busy script could keep a key from ever leaving. */
  private resend(flight: Flight, stale: readonly Departure[]): void {
    const parcels = stale.flatMap((departure) => this.packer.repack(departure));
    for (const departure of stale)
      this.departures.hold(Object.assign(departure, { isStale: false, hasArrived: false }));
    this.engine.pause.begin(pauseReasonOf(flight), 'write');
    this.send(flight, parcels);
  }

  private conclude(flight: Flight, error: unknown): void {
    const { effects, dispatcher, keyspace, pause } = this.engine;
    const { client, departures } = flight;
    this.departures.release(departures, () => {
      // A server that has become a replica meanwhile keeps what its primary has.
      if (keyspace.expiry.isReplica && !flight.beganAsReplica) return;
      const moved = departures.filter(
        ({ db, key, hasArrived, isStale }) => hasArrived && !isStale && db.delete(key),
      );
      if (moved.length > 0)
        effects.emit(
          moved[0].db,
          'DEL',
          moved.map(({ key }) => key),
        );
    });
    pause.end(pauseReasonOf(flight));
    flight.answer(() => (error === undefined ? client.reply.ok() : dispatcher.replyWithError(client, error)));
  }
}

function pauseReasonOf({ client }: Flight): string {
  return `MIGRATE by client ${client.id}`;
}
