// Runs the requests in a run of bytes: decode a batch, warm the CPU's cache for its keys, execute in order.

import { type Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Args } from '../../resp/args';
import { INCOMPLETE, RequestDecoder } from '../../resp/decoder';
import type { Database } from '../../store/database';
import type { ExpiryCycle } from '../../store/expiry/expiry-cycle';
import type { Keyspace } from '../../store/keyspace';
import type { Blocking } from '../blocking/blocking';
import { type Client, Hold } from '../client';
import type { Outbox } from '../clients/outbox';
import type { Command } from '../command';
import type { Registry } from '../commands/registry';
import type { Renames } from '../commands/renames';
import type { Backlog } from './backlog';
import { BatchWarmer } from './batch-warmer';
import type { Dispatcher } from './dispatcher';

const BATCH_REQUESTS = 64;
/** Replies are sent in mid-batch once they are this long. */
const FLUSH_BYTES = 256 * 1024;
const MAX_KEPT_WORDS = 2048;
const MAX_KEPT_BLOCK_BYTES = 1024 * 1024;

interface Host {
  readonly registry: Registry;
  readonly keyspace: Keyspace;
  readonly dispatcher: Dispatcher;
  readonly blocking: Blocking;
  readonly outbox: Outbox;
  readonly expiryCycle: ExpiryCycle;
  readonly backlog: Backlog;
}

/** Not re-entrant: a command that runs requests, as when loading a log, makes a pipeline of its own. */
export class Pipeline {
  private readonly warmer: BatchWarmer;
  private readonly scout = new RequestDecoder();
  private readonly requests: Args[] = [];
  private readonly commands: (Command | undefined)[] = [];
  /** Where the decoded batch ends. */
  private batchEnd = 0;
  /** Such a request ends its batch, so that the heap holds the words of only one. */
  private hasLongRequest = false;

  constructor(private readonly engine: Host) {
    this.warmer = new BatchWarmer(engine.keyspace.storage, this.commands, this.requests);
  }

  /**
   * Runs one batch and returns where the next starts: at `start` still, if no request is complete yet. It stops
   * early if the client gets a hold. A `ProtocolError` is thrown only when the bad frame is the first.
   */
  runBatch(client: Client, decoder: RequestDecoder, block: Block, start: number, end: number): number {
    const { dispatcher, blocking, outbox, keyspace, backlog } = this.engine;
    const count = this.decode(decoder, block, start, end);
    if (dispatcher.renames) this.rename(dispatcher.renames, client, count);
    this.warmer.warm(client.db.table, count);

    const startedAt = dispatcher.startLap();
    const changesBefore = keyspace.changes;
    const hasDueMembers = client.db.table.memberDeadlines.earliest <= keyspace.storage.dueThrough;
    let done = 0;
    while (done < count && client.holds === 0) {
      if (hasDueMembers && backlog.holdsBack(client, this.commands[done], this.requests[done])) break;
      if (!dispatcher.dispatch(client, this.commands[done], this.requests[done])) break;
      done++;
      if (blocking.hasReadyKeys) blocking.serveReadyKeys();
      if (client.reply.length > FLUSH_BYTES) outbox.flush(client);
    }
    if (keyspace.changes !== changesBefore && !(client.holds & Hold.Suspended))
      this.engine.expiryCycle.charge(keyspace.changes - changesBefore, startedAt);
    if (block.size > MAX_KEPT_BLOCK_BYTES || this.hasLongRequest) this.forgetWords(count);
    if (done === count) return this.batchEnd;
    decoder.rewind();
    return done === 0 ? start : this.requests[done - 1].frameEnd;
  }

  /** Warms the CPU's cache for reads that are about to run, and that are one request each. `bounds` are in the block. */
  warmAhead(db: Database, block: Block, bounds: Int32Array, reads: number): void {
    if (!this.warmer.isWorthwhile) return;
    let count = 0;
    for (let i = 0; i < reads; i++) {
      const args = this.requestAt(count);
      if (this.isOneRequest(block, bounds[i], bounds[i + 1], args))
        this.commands[count++] = this.engine.registry.resolve(args);
    }
    this.warmer.warm(db.table, count);
  }

  private isOneRequest(block: Block, start: number, end: number, args: Args): boolean {
    this.scout.rewind();
    try {
      return this.scout.decode(block, start, end, args) === end && args.count > 0;
    } catch {
      // Its own connection's decoder will object.
      return false;
    }
  }

  private requestAt(index: number): Args {
    if (index === this.requests.length) this.requests.push(new Args());
    return this.requests[index];
  }

  private decode(decoder: RequestDecoder, block: Block, start: number, end: number): number {
    const { commands } = this;
    let count = 0;
    let at = start;
    try {
      while (at < end && count < BATCH_REQUESTS) {
        const args = this.requestAt(count);
        const frameEnd = decoder.decode(block, at, end, args);
        this.hasLongRequest = args.items.length > MAX_KEPT_WORDS;
        if (frameEnd === INCOMPLETE) break;
        at = args.frameEnd = frameEnd;
        if (args.count > 0) commands[count++] = this.engine.registry.resolve(args);
        if (this.hasLongRequest) break;
      }
    } catch (error) {
      // The requests before it run first, and may even make it acceptable, as AUTH does.
      if (count === 0) throw error;
      decoder.rewind();
    }
    this.batchEnd = at;
    return count;
  }

  private rename(renames: Renames, client: Client, count: number): void {
    for (let i = 0; i < count; i++)
      this.commands[i] = renames.resolve(client, this.requests[i], this.commands[i]);
  }

  /** Reused slices would otherwise keep a huge request's memory alive. */
  private forgetWords(count: number): void {
    for (const args of this.requests.slice(0, count + 1)) {
      if (args.items.length > MAX_KEPT_WORDS) args.items = [];
      for (const word of args.items) word.point(EMPTY_BLOCK, 0, 0);
    }
  }
}
