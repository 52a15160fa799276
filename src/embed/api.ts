// The types of the public API. They refer to no internals, so that users' compilers load none.

import type { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';

/** A request, as a client sent it. */
export interface CommandEvent {
  /** In upper case: `SET`, `CLIENT`. */
  readonly name: string;
  /** The words after the name, read as UTF-8. */
  readonly args: string[];
  /** The same words, byte for byte. */
  readonly buffers: Buffer[];
  /** The database that the client has selected. */
  readonly db: number;
  /** As in `CLIENT ID`. */
  readonly clientId: number;
}

/** A word of a request. */
export type Argument = string | number | bigint | Uint8Array;

/** A reply, as in RESP2. An integer is a `bigint` only if a number could not hold it. */
export type ReplyOf<Text> = Text | number | bigint | null | Error | ReplyOf<Text>[];

export interface QuietOptions {
  /**
   * For how many real milliseconds the clients must have been silent. The default, 0, does for clients in this
   * process. Give more for those in another, or for handlers that wait for a real timer or another service.
   */
  readonly quietMs?: number;
}

/**
 * The server's time. It can be moved with `clock: 'manual'`; and with `clock: 'date'` under fake timers, where the
 * app's `Date` and timers move too. A move stops at each deadline and timer, in order, until the clients are quiet,
 * and resolves to the new time.
 */
export interface ServerClock {
  /** Unix time in milliseconds. */
  readonly now: number;
  /** Moves forward. Advancing by exactly a TTL expires the key. */
  advance(ms: number, options?: QuietOptions): Promise<number>;
  /** Moves to a date or a Unix time in milliseconds. Going back revives nothing. */
  set(time: number | Date, options?: QuietOptions): Promise<number>;
  /** Moves to the next deadline of a key, a field or a blocked client. With none, it stays. */
  next(options?: QuietOptions): Promise<number>;
}

/** A command's name in any letter case (`'set'`, `'client setname'`), several names, or a test of the request. */
export type CommandMatcher = string | readonly string[] | ((command: CommandEvent) => boolean);

/** One rule made by {@link Faults.fail}. */
export interface Failure {
  /** How many commands it has failed. */
  readonly count: number;
  /** Ends it. */
  clear(): void;
}

/** Things that go wrong in production, on demand. */
export interface Faults {
  /** Closes every client's connection. Clients can connect again at once. */
  dropConnections(): Promise<void>;
  /** Drops every connection and refuses new ones. The data stays, and goes on expiring. */
  goDown(): Promise<void>;
  /** Accepts connections again, on the same port. */
  comeBack(): Promise<void>;
  /** Holds each reply and message back for this many real milliseconds; 0 ends that. Commands still run at once. */
  delayReplies(ms: number): void;
  /**
   * Answers matching commands with an error instead of running them: always, or the next `times`.
   *
   * @param error The whole reply, starting with its code, such as `'LOADING Redis is loading'`.
   * @example server.faults.fail('set', 'READONLY no writes here', { times: 2 });
   */
  fail(commands: CommandMatcher, error: string, options?: { readonly times?: number }): Failure;
  /** Ends every fault. */
  clear(): Promise<void>;
}

/** A server's data at one moment. It can be restored any number of times, and on any server. */
export interface Snapshot {
  /** Every key and function, as the content of an RDB file. */
  readonly rdb: Buffer;
  /** The server's time when it was taken. */
  readonly now: number;
}

/** What last removed a key, or one of its members. */
export interface Removal {
  readonly cause: 'expired' | 'evicted' | 'deleted' | 'overwritten' | 'renamed' | 'flushed';
  /** `database` is a flush or a swap of over 1,000 keys, among which this one may not have been. */
  readonly removed: 'key' | 'member' | 'database';
  /** The field or member that went last, up to its 64th byte. */
  readonly member?: string;
  /** Its length in bytes, if it was cut. */
  readonly memberLength?: number;
  /** Unix time in milliseconds. */
  readonly time: number;
  /** Of an expiry. */
  readonly deadline?: number;
  /** In lower case. Missing, as is the client, where the server acted by itself. */
  readonly command?: string;
  readonly clientId?: number;
  readonly clientAddress?: string;
  readonly clientName?: string;
  readonly user?: string;
}

/** When a key, a field or a member is due. */
export interface Deadline {
  readonly key: string;
  /** As `TYPE` replies. */
  readonly type: string;
  /** The field or member. Missing for the key's own deadline. */
  readonly member?: string;
  /** Unix time in milliseconds. */
  readonly time: number;
}

export interface DeadlineOptions {
  /** A glob that the key must match. */
  readonly match?: string;
  /** The most to return, which may be `Infinity`. Default: 10. */
  readonly count?: number;
  /** Only what is due within this many milliseconds. */
  readonly withinMs?: number;
}

/** A Redis-compatible server in this process. It emits `command` for each request that a client sends. */
export interface MayflyServer extends EventEmitter<{ command: [command: CommandEvent] }>, AsyncDisposable {
  /** The address to connect to: `127.0.0.1`, unless `bind` says otherwise. */
  readonly host: string;
  /** The TCP port, or the TLS port if that is the only one. It is 0 with `listen: false`. */
  readonly port: number;
  /** With the password, if `requirepass` gave one: `redis://`, or else `rediss://`, or else `unix://`. */
  readonly url: string;
  readonly clock: ServerClock;
  readonly faults: Faults;
  /**
   * Lets ioredis use {@link connect} in place of a socket.
   *
   * @example const redis = new Redis({ Connector: server.Connector });
   */
  // biome-ignore lint/suspicious/noExplicitAny: ioredis's type has private members, which no other class can match.
  readonly Connector: new () => any;
  /** Opens a connection that needs no port: write requests to the stream, and read replies from it. */
  connect(): Duplex;
  /**
   * Runs a command with no client, and rejects with its error. Strings are read as UTF-8. It needs no password, meets
   * no fault and emits no `command` event. A `SELECT` holds for later calls.
   *
   * @example await server.call('INCRBY', 'n', 5); // 5
   */
  call(command: string, ...args: Argument[]): Promise<ReplyOf<string>>;
  /** As {@link call}, with strings as bytes. */
  callBuffer(command: string, ...args: Argument[]): Promise<ReplyOf<Buffer>>;
  /** `MAYFLY WHY`, in the database of {@link call}. Undefined if there is no record. */
  why(key: string | Uint8Array): Promise<Removal | undefined>;
  /** `MAYFLY DEADLINES`, in the database of {@link call}: what is due next, earliest first. */
  deadlines(options?: DeadlineOptions): Promise<Deadline[]>;
  /** Resolves once the clients have had their replies and messages, and have nothing more to send. */
  whenQuiet(options?: QuietOptions): Promise<void>;
  /** Deletes all keys and functions, ends every fault and zeroes the statistics. Connections and settings stay. */
  reset(): Promise<void>;
  /** Copies the data, for {@link restore}. */
  snapshot(): Promise<Snapshot>;
  /**
   * Ends every fault, and replaces all data with a snapshot's, or with that of an RDB file such as Redis's dump.rdb.
   * A manual clock goes back to a snapshot's time, so that its TTLs are as they were. Damaged bytes reject, and
   * change no data.
   */
  restore(snapshot: Snapshot | Buffer): Promise<void>;
  /**
   * Closes the port and every connection; nothing of the server keeps the process alive after it. A server with
   * a `dir` saves first: if that fails, this rejects and the server goes on. Replicas that lag get a second to
   * catch up, or `shutdown-timeout` if that is given.
   */
  close(): Promise<void>;
}
