import type { Transaction } from '../features/transactions/transactions';
import { ReplyWriter } from '../resp/writer';
import type { Database } from '../store/database';
import type { Blocking, Wait } from './blocking/blocking';
import type { Command } from './command';
import type { Effects } from './effects/effects';
import type { Engine } from './engine';

/** The way to a client's peer. The `net` layer provides it. */
export interface Link {
  /** "host:port" of the peer, and of this end. */
  readonly address: string;
  readonly localAddress: string;
  /** Whether the peer is on this machine. */
  readonly isLocal: boolean;
  /** Bytes received but not yet run. */
  readonly inputBytes: number;
  /** Bytes sent that the peer has not taken yet, besides those still in `reply`. */
  readonly outputBytes: number;
  /** Sends what is in the client's `reply`. */
  flush(): void;
  /** Sends bytes without copying them, ahead of `reply`. Calls back once they are taken, or the link has ended. */
  send(chunks: readonly Buffer[], onSent: () => void): void;
  /** Goes on with the input that is waiting. */
  resume(): void;
  /** Drops the connection now. */
  destroy(): void;
}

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

/** One connection's state, and the context that commands run in. */
export class Client {
  readonly reply: ReplyWriter;
  readonly effects: Effects;
  readonly blocking: Blocking;
  readonly createdAt: number;
  db: Database;
  /** For a script's client, the client that started the script; otherwise this one. */
  caller: Client = this;
  name = '';
  /** The ACL user that it acts as. */
  userName = 'default';
  libraryName = '';
  libraryVersion = '';
  lastCommand: Command | undefined = undefined;
  lastActiveAt: number;
  authenticated = true;
  holds = 0;
  /** Channels, patterns and shard channels together. */
  subscriptionCount = 0;
  /** From MULTI until EXEC has run all of its commands. */
  transaction: Transaction | undefined = undefined;
  wait: Wait | undefined = undefined;
  /** How many of the coming commands get no reply; Infinity for all. */
  mutedReplies = 0;
  /** Whether its reads count as a use of the key. */
  touchesKeys = true;
  /** Whether it may be dropped to free memory. */
  isEvictable = true;
  /** Output that is kept for it elsewhere, and counts toward its limit: what a replica lacks of the backlog. */
  owedBytes = 0;
  /** Its share of the `HeapAllowance`. */
  heapBytes = 0;
  isClosed = false;
  /** Whether the outbox has it listed. */
  awaitsFlush = false;

  constructor(
    readonly engine: Engine,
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

  /** Whether it applies a primary's stream or a log, whose commands were checked when they first ran. */
  get isReplaying(): boolean {
    const { kind } = this.caller;
    return kind === 'primary' || kind === 'log';
  }

  /** A blocking command that may not block answers as if it had timed out. */
  get mayBlock(): boolean {
    return this.kind === 'normal' && this.transaction === undefined;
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
