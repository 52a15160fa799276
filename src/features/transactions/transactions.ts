import type { Slice } from '../../base/bytes/slice';
import { type KeyGroup, KeyGroups } from '../../engine/blocking/key-groups';
import type { Client } from '../../engine/client';
import { heapBytesOf } from '../../engine/clients/heap-allowance';
import type { Command } from '../../engine/command';
import { RequestQueue } from '../../engine/dispatch/request-queue';
import { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import type { KeyTable } from '../../store/key-table';
import type { TransactionsOffer } from '../offers/transactions';
import type { Host } from './host';
import { CommandQueue, queueOf } from './queue';

class Watch {
  /** Each watched key, and whether it existed then. */
  readonly keys = new Map<KeyGroup<Watch>, boolean>();
  isBroken = false;
}

/** Who watches which keys, and whose transaction is off because one of them changed. */
export class Transactions implements TransactionsOffer {
  readonly watches = new Map<Client, Watch>();
  readonly keys = new KeyGroups<Watch>();
  /** Its queue serves the next: making one would cost as much as running a short transaction. */
  private spare: CommandQueue | undefined = undefined;

  constructor(readonly engine: Host) {
    engine.hooks.reset.add((client) => this.discard(client));
    engine.keyspace.hooks.replaced.add((db, previous) => this.replaced(db, previous));
  }

  queueRunBy(client: Client, { name }: Command): RequestQueue | undefined {
    return name === 'exec' ? queueOf(client)?.requests : undefined;
  }

  begin(client: Client): void {
    const { spare } = this;
    const requests = spare?.requests ?? new RequestQueue(this.engine.registry);
    client.transaction = new CommandQueue(client, requests, spare?.words ?? new Args());
    this.spare = undefined;
  }

  /** Once the last queued command has run, so that nothing refers to their words any more. */
  complete(client: Client, transaction: CommandQueue): void {
    this.discard(client);
    if (!transaction.requests.isSmall) return;
    transaction.requests.clear();
    this.spare = transaction;
  }

  watch(client: Client, key: Slice): void {
    client.db.admit(key, false);
    // The look comes first: a key that was already due must not break the watch by being removed.
    const exists = client.db.peek(key) !== undefined;
    const watch = this.watches.get(client) ?? new Watch();
    this.watches.set(client, watch);
    if (this.keys.find(client.db, key)?.members.has(watch)) return;
    this.engine.allowance.take(client, heapBytesOf(key));
    watch.keys.set(this.keys.join(client.db, key, watch), exists);
    this.engine.keyspace.hooks.changed.toggle(this.changed, true);
  }

  unwatch(client: Client): void {
    const watch = this.watches.size > 0 && this.watches.get(client);
    if (!watch) return;
    this.watches.delete(client);
    for (const group of watch.keys.keys()) {
      this.keys.leave(group, watch);
      this.engine.allowance.giveBack(client, heapBytesOf(group.key));
    }
    this.engine.keyspace.hooks.changed.toggle(this.changed, this.keys.size > 0);
  }

  discard(client: Client): void {
    client.transaction = undefined;
    this.unwatch(client);
  }

  /** Looks at each watched key, so that one that has come due since is noticed. */
  isWatchBroken(client: Client): boolean {
    const watch = this.watches.size > 0 && this.watches.get(client);
    if (!watch) return false;
    for (const [{ db, key }, existed] of watch.keys) if (existed && !db.peek(key)) return true;
    return watch.isBroken;
  }

  private readonly changed = (db: Database, key: Slice): void => {
    for (const watch of this.keys.find(db, key)?.members ?? []) watch.isBroken = true;
  };

  private replaced(db: Database, previous: KeyTable): void {
    for (const { key, members: watching } of this.keys.in(db)) {
      // A key that arrives already due was never there for the watcher: remove it unnoticed.
      const members = [...watching];
      const wereBroken = members.map((watch) => watch.isBroken);
      const differs = db.peek(key) !== undefined || previous.find(key) !== undefined;
      for (const [i, watch] of members.entries()) watch.isBroken = wereBroken[i] || differs;
    }
  }
}
