// The types of `mayflydb/worker`. They refer to no internals, and to neither client's package.

/**
 * An ioredis or node-redis client, of a server or a cluster. Only its options are used: the worker opens connections
 * of its own.
 */
export interface RedisClient {
  duplicate(): unknown;
}

interface Common {
  /** Of the stream's entry. The same expiry can come again under another, and two shards may give the same. */
  readonly id: string;
  /** What `TYPE` would have replied. */
  readonly type: string;
  /** Unix time in milliseconds. */
  readonly deadline: number;
  /** Set if the content is missing: it was past the server's limit, or the server records names only. */
  readonly omitted?: 'value' | 'fields' | 'dump';
}

/** A whole key has expired. */
export interface KeyExpiry<Text = string> extends Common {
  readonly kind: 'key';
  readonly key: Text;
  /** A string's last value. */
  readonly value?: Text;
  /** A hash's fields. */
  readonly fields?: ReadonlyMap<Text, Text>;
  /** Any other type's value, for `RESTORE`. */
  readonly dump?: Buffer;
}

/** A field of a hash has expired. */
export interface FieldExpiry<Text = string> extends Common {
  readonly kind: 'field';
  readonly key: Text;
  readonly field: Text;
  readonly value?: Text;
}

/** A member of a set or a sorted set has expired. */
export interface MemberExpiry<Text = string> extends Common {
  readonly kind: 'member';
  readonly key: Text;
  readonly member: Text;
  /** In a sorted set. */
  readonly score?: number;
}

export type Expiry<Text = string> = KeyExpiry<Text> | FieldExpiry<Text> | MemberExpiry<Text>;

/** An expiry is acknowledged once this has returned or resolved. If it throws, the expiry comes again later. */
export type ExpiryHandler<Text = string> = (expiry: Expiry<Text>) => unknown;

export interface WorkerOptions {
  /** The server's `expiry-stream` setting. */
  readonly stream: string;
  /** Workers of one group share the work, and each group gets every expiry. Default: `workers`. */
  readonly group?: string;
  /** This worker's name in `XINFO CONSUMERS` and `XPENDING`. It need not be unique. Default: `worker`. */
  readonly consumer?: string;
  /** After how long, on the server's clock, a failed or a dead worker's expiry is handled again. Default: 30000. */
  readonly retryAfterMs?: number;
  /** Leaves entries in the stream, where they would be deleted once every group has acknowledged them. */
  readonly keepEntries?: boolean;
  /** Gives names and values as Buffers, in place of UTF-8 text. */
  readonly buffers?: boolean;
  /** Hears of each error, after which the worker goes on. `id` is that of an entry that failed. Default: `console.error`. */
  readonly onError?: (error: unknown, id?: string) => void;
}

export interface ExpiryWorker extends AsyncDisposable {
  /** Resolves once the group exists, or the worker is closed. Nothing is missed before then. */
  readonly ready: Promise<void>;
  /** Handles what it has read already, and closes its connections. The client that it was given stays open. */
  close(): Promise<void>;
}
