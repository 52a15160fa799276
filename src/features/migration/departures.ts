// The keys that are on their way to another server. Until they are deleted here, they must not change, and must not
// expire, or both servers would announce that. So the commands that name them wait, and all others go on.
//
// A script can reach a key that it does not name, and cannot wait half way. Such a key is marked stale, and sent again.

import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../../engine/client';
import { type Command, Flag } from '../../engine/command';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import { NameMap } from '../../memory/name-map';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { TransactionsOffer } from '../offers/transactions';
import type { Host } from './host';

export interface Departure {
  readonly db: Database;
  readonly key: Slice;
  /** Whether its ties to other keys go with it. */
  readonly keepsTies: boolean;
  /** Whether it or a member has a deadline, which a read would have to act on. */
  isTimed: boolean;
  /** Whether the target has confirmed it. */
  hasArrived: boolean;
  /** Whether it may have changed since it was sent. */
  isStale: boolean;
}

export class Departures {
  /** Namesakes in other databases wait too, since MOVE and COPY can reach across. */
  private readonly byName: NameMap<Departure>;

  constructor(
    private readonly engine: Host,
    private readonly transactions: TransactionsOffer,
  ) {
    this.byName = new NameMap(engine.keyspace.storage.hasher);
  }

  has(key: Slice): boolean {
    return this.byName.get(key) !== undefined;
  }

  /** For a key that has just been packed. */
  hold(departure: Departure): void {
    const { table } = departure.db;
    const entry = table.find(departure.key);
    departure.isTimed = entry?.isTimed ?? false;
    if (entry) table.shelve(entry);
    this.byName.set(departure.key, departure);
    this.listen();
  }

  /** `remove` may delete some of them, which cannot come due before it has. */
  release(departures: readonly Departure[], remove: () => void): void {
    for (const { key } of departures) this.byName.delete(key);
    this.listen();
    remove();
    for (const { db, key } of departures) db.table.unshelve(key);
    this.engine.resumePostponed();
  }

  private listen(): void {
    const { dispatcher, keyspace } = this.engine;
    const isOn = this.byName.size > 0;
    dispatcher.guards.toggle(Stage.Pause, this.guard, isOn);
    keyspace.hooks.opening.toggle(this.opening, isOn);
    keyspace.hooks.beforeWrite.toggle(this.beforeWrite, isOn);
  }

  private readonly opening = (db: Database, key: Slice): void => {
    if (this.byName.get(key)?.isTimed) db.table.unshelve(key);
  };

  private readonly beforeWrite = ({ key, owner }: Entry): void => {
    const departure = this.byName.get(key);
    if (departure?.db.table === owner) departure.isStale = true;
  };

  private readonly guard: Guard = (client, command, args) => {
    if (client.kind !== 'normal' || client.wait) return;
    const mustWait = client.transaction
      ? this.transactions
          .queueRunBy(client, command)
          ?.some((it) => this.disturbs(client, it.command, it.args))
      : this.disturbs(client, command, args);
    if (mustWait) return 'postpone';
  };

  private disturbs(client: Client, command: Command, args: Args): boolean {
    const flags = command.flagsFor(client, args);
    const keys = command.findKeys(args);
    // As FLUSHALL and SWAPDB do.
    if (keys.length === 0) return (flags & (Flag.Write | Flag.Wrapper)) === Flag.Write;
    const isWrite = (flags & (Flag.Write | Flag.MayReplicate)) !== 0;
    return keys.some(({ index }) => {
      const departure = this.byName.get(args.key(index));
      return departure !== undefined && (isWrite || departure.isTimed);
    });
  }
}
