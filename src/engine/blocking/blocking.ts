// Clients that wait. A command that finds nothing calls `waitForKeys` and writes no reply. When one of the keys
// changes and holds the right type, the command simply runs again, for the longest-waiting client first; if
// it still finds nothing and waits again, it keeps its place and its timeout.

import type { Slice } from '../../base/bytes/slice';
import { Hook } from '../../base/hook';
import type { Clock } from '../../base/time/clock';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import type { Keyspace } from '../../store/keyspace';
import { type Client, Hold, type KeyWaits } from '../client';
import { type HeapAllowance, heapBytesOf } from '../clients/heap-allowance';
import type { Command } from '../command';
import type { Signature } from '../commands/signature';
import type { Dispatcher } from '../dispatch/dispatcher';
import type { Stats } from '../dispatch/stats';
import type { Suspension } from '../dispatch/suspension';
import { type KeyGroup, KeyGroups } from './key-groups';
import { type KeyWaitOptions, Wait, type WaitOptions } from './wait';

/** How soon a wait looks again if its own time for that has been overtaken. */
const HELD_RETRY_MS = 100;

interface Host {
  readonly clock: Clock;
  readonly keyspace: Keyspace;
  readonly stats: Stats;
  readonly allowance: HeapAllowance;
  readonly suspension: Suspension;
  readonly dispatcher: Dispatcher;
  turn(work: () => void): void;
}

export class Blocking implements KeyWaits {
  readonly waits = new Set<Wait<Client>>();
  readonly keys = new KeyGroups<Wait<Client>>();
  /** A wait has been given its reply by `answer`. */
  readonly answered = new Hook<[wait: Wait<Client>, replyBytes: number]>();
  hasReadyKeys = false;
  private readonly ready = new Set<KeyGroup<Wait<Client>>>();
  /** With no wait that wakes on a key's loss, nobody in a missing key's queue needs a look. */
  private lossWaits = 0;

  constructor(private readonly engine: Host) {
    engine.keyspace.hooks.replaced.add((db) => {
      for (const { key } of this.keys.in(db)) this.signal(db, key);
    });
  }

  waitForKeys(client: Client, args: Args, options: KeyWaitOptions): void {
    const wait = client.wait ?? this.beginForKeys(client, args, options);
    wait.isUnserved = true;
    if (options.retryAt !== undefined) this.retryAt(wait, options.retryAt);
  }

  /** Blocks the client until `answer` is called with the result, or it times out. */
  park(client: Client, options: WaitOptions): Wait<Client> {
    return this.begin(new Wait(client, options));
  }

  /** Parks the client for work that cannot be called off. `conclude` gets a turn when that is done, and replies. */
  parkUntil<Result>(client: Client, work: Promise<Result>, conclude: (result: Result) => void): void {
    const wait = this.park(client, { until: Infinity });
    const end = (write: () => void): void => this.engine.turn(() => this.answer(wait, write));
    work.then(
      (result) => end(() => conclude(result)),
      (error: unknown) => end(() => this.engine.dispatcher.replyWithError(client, error)),
    );
  }

  /**
   * The one place where a reply is written after its command has returned: the reply for a timeout, or the one
   * that `write` gives. A wait that is over gets no second one.
   */
  answer(wait: Wait<Client>, write: (() => void) | undefined = wait.options.onTimeout): void {
    const { client, request } = wait;
    if (client.wait !== wait) return;
    if (request) {
      this.engine.stats.calls[request.command.id]++;
      client.commandCount++;
      this.engine.stats.recordTime(request.command.id, wait.spentMs, false);
    }
    const replyStart = client.reply.length;
    if (write) write();
    else client.reply.nilArray();
    if (client.mutedReplies > 0) client.reply.truncate(replyStart);
    this.answered.emit(wait, client.reply.length - replyStart);
    this.release(client);
  }

  /** Ends the client's wait, if it has one, and writes no reply. */
  release(client: Client): void {
    const { wait } = client;
    if (!wait) return;
    client.wait = undefined;
    if (client.mutedReplies > 0) client.mutedReplies--;
    wait.timer?.cancel();
    wait.retryTimer?.cancel();
    this.waits.delete(wait);
    if (wait.options.wakeOnLoss) this.lossWaits--;
    for (const group of wait.groups) this.keys.leave(group, wait);
    this.engine.allowance.giveBack(client, wait.heapBytes);
    this.engine.keyspace.hooks.changed.toggle(this.signal, this.keys.size > 0);
    wait.options.onEnd?.();
    client.proceed(Hold.Blocked);
  }

  /** The clock was set back by this much. Each wait keeps the time that it had left. */
  rewind(durationMs: number): void {
    for (const wait of this.waits) {
      this.scheduleTimeout(wait, wait.until - durationMs);
      if (wait.retryTimer) this.retryAt(wait, this.engine.clock.now() + HELD_RETRY_MS);
    }
  }

  /** Marks a key for `serveReadyKeys`. */
  readonly signal = (db: Database, key: Slice): void => {
    const group = this.keys.find(db, key);
    if (!group) return;
    this.ready.add(group);
    this.hasReadyKeys = true;
  };

  signalRetries(db: Database, key: Slice): void {
    for (const { options } of this.keys.find(db, key)?.members ?? [])
      if (options.retryAt !== undefined) return this.signal(db, key);
  }

  /** Runs after an outermost command, so that nobody is served from the middle of a transaction. */
  serveReadyKeys(): void {
    if (this.engine.suspension.client) return;
    // A served command may make more keys ready; a Set's iterator gets to those too.
    for (const group of this.ready) {
      this.ready.delete(group);
      this.serve(group);
    }
    this.hasReadyKeys = false;
  }

  private serve({ db, key, members }: KeyGroup<Wait<Client>>): void {
    for (const wait of members) {
      const { client, options, request } = wait;
      // As in Redis, this look expires nothing.
      const entry = db.table.find(key);
      const type = entry && !db.keyspace.expiry.isGone(db, entry) ? db.table.types.of(entry) : undefined;
      if (!request || (type !== options.type && !options.wakeOnLoss)) {
        if (type === undefined && this.lossWaits === 0) return;
        continue;
      }
      wait.isUnserved = false;
      this.engine.dispatcher.retry(client, request.command as Command, request.args);
      if (!wait.isUnserved) this.release(client);
    }
  }

  private beginForKeys(client: Client, args: Args, options: KeyWaitOptions): Wait<Client> {
    const heapBytes = options.keys.reduce((sum, key) => sum + heapBytesOf(key), 0);
    this.engine.allowance.take(client, heapBytes);
    const wait = this.begin(
      new Wait(client, options, { command: client.lastCommand as Signature, args: args.copy() }),
    );
    wait.heapBytes = heapBytes;
    wait.groups = options.keys.map((key) => this.keys.join(client.db, key, wait));
    this.engine.keyspace.hooks.changed.toggle(this.signal, true);
    return wait;
  }

  private begin(wait: Wait<Client>): Wait<Client> {
    const { client, options } = wait;
    client.wait = wait;
    client.hold(Hold.Blocked);
    this.waits.add(wait);
    if (options.wakeOnLoss) this.lossWaits++;
    this.scheduleTimeout(wait, options.until);
    return wait;
  }

  private retryAt(wait: Wait<Client>, time: number): void {
    const { engine } = this;
    wait.retryTimer?.cancel();
    if (time === Infinity) return;
    const retry = (): void => {
      if (wait.client.wait !== wait) return;
      // The command may write, and no key changes to set it off while writes are paused.
      if (engine.keyspace.expiry.isHeld) this.retryAt(wait, engine.keyspace.now + HELD_RETRY_MS);
      else for (const { db, key } of wait.groups) this.signal(db, key);
    };
    wait.retryTimer = engine.clock.at(time, () => engine.turn(retry));
  }

  private scheduleTimeout(wait: Wait<Client>, until: number): void {
    if (until === Infinity) return;
    const { engine } = this;
    wait.until = until;
    wait.timer?.cancel();
    wait.timer = engine.clock.at(until + engine.clock.graceMs, () => engine.turn(() => this.answer(wait)));
  }
}
