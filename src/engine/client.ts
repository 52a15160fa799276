import type { BlockPool } from '../base/bytes/block-pool';
import type { Slice } from '../base/bytes/slice';
import type { Args } from '../resp/args';
import { ReplyWriter } from '../resp/writer';
import type { Database } from '../store/database';
import type { Keyspace } from '../store/keyspace';
import type { KeyWaitOptions, Wait } from './blocking/wait';
import type { Link } from './clients/link';
import type { Flag } from './commands/flags';
import type { Signature } from './commands/signature';
import type { Effects } from './effects/effects';

/** Why a client's next command has to wait. */
export enum Hold {
  Blocked = 1 << 0,
  /** A guard put the command off. */
  Postponed = 1 << 1,
  /** The peer is not reading its replies. */
  Output = 1 << 2,
  /** The connection ends once its replies are sent. */
  Closing = 1 << 3,
  /** Its command is set aside half done, and so is its reply. */
  Suspended = 1 << 4,
}

/**
 * `normal` and `replica` are peers that connected. `primary` applies a primary's stream, `log` a file, and
 * `script` runs a script's calls.
 */
export type ClientKind = 'normal' | 'replica' | 'primary' | 'log' | 'script';

/** Takes a client's commands in place of running them, from MULTI until EXEC has run them all. */
export interface Transaction {
  /** The memory that its commands take. */
  readonly bytes: number;
  /** Whether EXEC has begun. */
  readonly isRunning: boolean;
  /** The command that EXEC has come to. */
  readonly running: Signature | undefined;
  /** Writes the reply too. */
  queue(command: Signature, args: Args, flags: Flag): void;
  /** A command was refused. */
  fail(): void;
}

/** How a command waits for keys. See `Blocking`. */
export interface KeyWaits {
  /** `args` is what runs again, and is copied. Only if `client.mayBlock`. */
  waitForKeys(client: Client, args: Args, options: KeyWaitOptions): void;
  /** Has the key's waiting clients looked at. Every write does this; call it for changes that watchers do not see. */
  signal(db: Database, key: Slice): void;
  /** The same, but only if a wait for the key has a `retryAt`, which may have come nearer. */
  signalRetries(db: Database, key: Slice): void;
}

/** One client's alone. It is replaced and never changed, so one comparison says that the client and its names are the same. */
export interface Identity {
  readonly name: string;
  readonly userName: string;
}

interface Host {
  readonly blocks: BlockPool;
  readonly keyspace: Keyspace;
  readonly effects: Effects;
  readonly blocking: KeyWaits;
  readonly outbox: { add(client: Client): void };
  readonly dispatcher: { readonly current: Client | undefined };
}

/** One connection's state, and the context that commands run in. */
export class Client {
  readonly reply: ReplyWriter;
  readonly effects: Effects;
  readonly blocking: KeyWaits;
  readonly createdAt: number;
  db: Database;
  /** For a script's client, the client that started the script; otherwise this one. */
  caller: Client = this;
  identity: Identity = { name: '', userName: 'default' };
  libraryName = '';
  libraryVersion = '';
  lastCommand: Signature | undefined = undefined;
  lastActiveAt: number;
  authenticated = true;
  /** Whether it has logged in as another node of the cluster, which may do anything. */
  isInternal = false;
  holds = 0;
  /** Channels, patterns and shard channels together. */
  subscriptionCount = 0;

  transaction: Transaction | undefined = undefined;
  wait: Wait<Client> | undefined = undefined;
  /** How many of the coming commands get no reply; Infinity for all. */
  mutedReplies = 0;
  /** Whether its reads count as a use of the key. */
  touchesKeys = true;
  /** Whether it may be dropped to free memory. */
  isEvictable = true;
  /** Whether a replica may answer it with REDIRECT, and if so whether it wants its reads served there all the same. */
  followsRedirects = false;
  readsFromReplicas = false;
  /** Output that is kept for it elsewhere, and counts toward its limit: what a replica lacks of the backlog. */
  owedBytes = 0;
  /** Its share of the `HeapAllowance`. */
  heapBytes = 0;
  isClosed = false;
  /** Since it connected. Commands include those of its transactions and scripts. */
  receivedBytes = 0;
  sentBytes = 0;
  commandCount = 0;
  /** Whether the outbox has it listed. */
  awaitsFlush = false;

  constructor(
    private readonly engine: Host,
    /** By module, for `Command` alone: a handler is given its own module's. */
    readonly moduleStates: readonly unknown[],
    readonly id: number,
    public kind: ClientKind,
    readonly link?: Link,
  ) {
    this.reply = new ReplyWriter(engine.blocks, link && ((): void => engine.outbox.add(this)));
    this.effects = engine.effects;
    this.blocking = engine.blocking;
    this.db = engine.keyspace.database(0);
    this.createdAt = engine.keyspace.now;
    this.lastActiveAt = this.createdAt;
  }

  get name(): string {
    return this.identity.name;
  }

  set name(name: string) {
    this.identity = { name, userName: this.userName };
  }

  /** The ACL user that it acts as. */
  get userName(): string {
    return this.identity.userName;
  }

  set userName(userName: string) {
    this.identity = { name: this.name, userName };
  }

  /** Whether it applies a primary's stream or a log, whose commands were checked when they first ran. */
  get isReplaying(): boolean {
    const { kind } = this.caller;
    return kind === 'primary' || kind === 'log';
  }

  /** A blocking command that may not block answers as if it had timed out. */
  get mayBlock(): boolean {
    return this.kind === 'normal' && this.transaction === undefined;
  }

  /** Replies that the peer has not taken yet. */
  get unsentBytes(): number {
    return this.reply.length + (this.link?.outputBytes ?? 0);
  }

  hold(reason: Hold): void {
    this.holds |= reason;
  }

  /** Lifts a hold. With none left, the input that was waiting runs soon after. */
  proceed(reason: Hold): void {
    if (!(this.holds & reason)) return;
    this.holds &= ~reason;
    if (this.holds === 0) this.link?.resume();
  }

  /** Runs nothing more, and ends the connection once the replies so far are sent. */
  closeAfterReply(): void {
    this.hold(Hold.Closing);
    this.engine.outbox.add(this);
  }

  /** Ends the connection now, or after its reply if this is the client being served. */
  disconnect(): void {
    if (this.engine.dispatcher.current === this) this.closeAfterReply();
    else this.link?.destroy();
  }
}
