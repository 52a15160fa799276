import { Block } from '../base/block';
import type { Slice } from '../base/slice';
import type { Database } from '../keyspace/database';
import type { KeyTable } from '../keyspace/key-table';
import type { Keyspace } from '../keyspace/keyspace';
import type { Args } from '../resp/args';
import type { Client } from './client';
import { type Command, DATALESS, Flag } from './command';
import { type KeyGroup, KeyGroups } from './key-groups';

/** Queued commands share blocks of at least this size. */
const BLOCK_BYTES = 2048;
const CONSEQUENCES = Flag.Write | Flag.MayReplicate | Flag.DenyOom;

/** The commands between MULTI and EXEC. */
export class Transaction {
  readonly requests: { readonly command: Command; readonly args: Args }[] = [];
  /** What any queued command may do, and the states in which all of them may run. */
  flags: Flag = DATALESS;
  bytes = 0;
  /** A command was refused, so EXEC will be too. */
  hasFailed = false;
  /** EXEC is running the commands. */
  isRunning = false;
  private block: Block;
  private blockUsed = 0;

  constructor(
    private readonly client: Client,
    readonly firstBlock: Block,
  ) {
    this.block = firstBlock;
  }

  queue(command: Command, args: Args): void {
    this.client.reply.simple('QUEUED');
    if (this.hasFailed) return;
    const { byteLength } = args;
    if (this.blockUsed + byteLength > this.block.size) {
      this.block = new Block(Buffer.allocUnsafe(Math.max(BLOCK_BYTES, byteLength)));
      this.blockUsed = 0;
    }
    this.requests.push({ command, args: args.copyInto(this.block, this.blockUsed) });
    this.blockUsed += byteLength;
    this.bytes += byteLength;
    const flags = command.flagsFor(this.client, args);
    this.flags = ((this.flags | flags) & CONSEQUENCES) | (this.flags & flags & DATALESS);
  }

  fail(): void {
    this.hasFailed = true;
  }
}

class Watch {
  /** Each watched key, and whether it existed then. */
  readonly keys = new Map<KeyGroup<Watch>, boolean>();
  isBroken = false;
}

/** Who watches which keys, and whose transaction is off because one of them changed. */
export class Transactions {
  readonly watches = new Map<Client, Watch>();
  readonly keys = new KeyGroups<Watch>();
  /** Making a block would cost as much as running a short transaction. */
  private spareBlock: Block | undefined = undefined;

  constructor(private readonly keyspace: Keyspace) {
    keyspace.hooks.replaced.add((db, previous) => this.replaced(db, previous));
  }

  begin(client: Client): void {
    client.transaction = new Transaction(client, this.spareBlock ?? Block.allocate(BLOCK_BYTES));
    this.spareBlock = undefined;
  }

  /** Once the last queued command has run, so that nothing refers to their words any more. */
  complete(client: Client, transaction: Transaction): void {
    this.discard(client);
    this.spareBlock = transaction.firstBlock;
  }

  watch(client: Client, key: Slice): void {
    // The look comes first: a key that was already due must not break the watch by being removed.
    const exists = client.db.peek(key) !== undefined;
    const watch = this.watches.get(client) ?? new Watch();
    this.watches.set(client, watch);
    const group = this.keys.join(client.db, key, watch);
    if (!watch.keys.has(group)) watch.keys.set(group, exists);
    this.keyspace.hooks.changed.toggle(this.changed, true);
  }

  unwatch(client: Client): void {
    const watch = this.watches.size > 0 && this.watches.get(client);
    if (!watch) return;
    this.watches.delete(client);
    for (const group of watch.keys.keys()) this.keys.leave(group, watch);
    this.keyspace.hooks.changed.toggle(this.changed, this.keys.size > 0);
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
