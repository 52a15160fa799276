// Reads every shard's stream, with a `Worker` for each and one handler for all.
//
// The stream that a shard writes to follows from its slots. One that it has left moves on with its own slot, perhaps to
// a Redis, and may have entries still. Those are searched for after each change of the layout, and read until empty.

import { performance } from 'node:perf_hooks';
import type { Expiry, ExpiryHandler, ExpiryWorker } from './api';
import { Connection, type Destination } from './connection';
import { StreamNames } from './layout';
import { Loops, type Options } from './loops';
import { Worker } from './worker';

/** A search walks all keys. The next one waits this many times as long as it took: after a change, and without one. */
const PATIENCE_AFTER_CHANGE = 10;
const PATIENCE = 1000;

export class ClusterWorker implements ExpiryWorker {
  readonly ready: Promise<void>;
  private becomeReady = (): void => {};
  private readonly loops: Loops;
  private readonly running: Promise<unknown>;
  private readonly names: StreamNames;
  private readonly watching: Connection;
  private readonly searching: Connection;
  /** By their streams. */
  private readonly workers = new Map<string, Worker>();
  private readonly retiring = new Set<Promise<void>>();
  /** What a search has found, until it has been looked at. */
  private readonly found = new Set<string>();
  private fingerprint: string | undefined = undefined;
  private lastSearch = { fingerprint: undefined as string | undefined, endedAt: -Infinity, tookMs: 0 };
  private handling: Promise<unknown> = Promise.resolve();
  private closing: Promise<void> | undefined = undefined;

  constructor(
    private readonly destination: Destination,
    private readonly options: Options,
    private readonly handler: ExpiryHandler<string | Buffer>,
  ) {
    this.ready = new Promise((resolve) => {
      this.becomeReady = resolve;
    });
    this.loops = new Loops(options);
    this.names = new StreamNames(options.stream);
    this.watching = new Connection(destination);
    this.searching = new Connection(destination);
    this.running = Promise.all([
      this.loops.repeat(() => this.watch()),
      this.loops.repeat(() => this.search()),
    ]);
  }

  close(): Promise<void> {
    this.closing ??= this.windDown();
    return this.closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async windDown(): Promise<void> {
    this.loops.end();
    for (const connection of [this.watching, this.searching]) connection.drop();
    for (const stream of this.workers.keys()) this.retire(stream);
    await Promise.all([this.running, ...this.retiring]);
    this.becomeReady();
  }

  private async watch(): Promise<void> {
    const { fingerprint, nodes, homes, spares } = this.names.layoutOf(
      await this.watching.send('CLUSTER', 'SLOTS'),
    );
    this.fingerprint = fingerprint;
    if (nodes.length > 0) this.destination.nodes = nodes;
    const readiness = homes.map((stream) => this.employ(stream)?.ready);
    if (homes.length > 0) void Promise.all(readiness).then(this.becomeReady);
    const others = new Set([...this.found, ...this.workers.keys(), ...spares]);
    for (const stream of others)
      if (!homes.includes(stream) && !this.loops.isEnded) await this.review(stream);
    await this.loops.rest();
  }

  private async review(stream: string): Promise<void> {
    const length = await this.watching.use((link) => link.send(['XLEN', stream], stream));
    this.found.delete(stream);
    if (Number(length) > 0) this.employ(stream);
    else this.retire(stream);
  }

  private async search(): Promise<void> {
    const { fingerprint, lastSearch } = this;
    const startedAt = performance.now();
    const patience = fingerprint === lastSearch.fingerprint ? PATIENCE : PATIENCE_AFTER_CHANGE;
    if (fingerprint === undefined || startedAt - lastSearch.endedAt < patience * lastSearch.tookMs)
      return this.loops.rest();
    const found = await this.searching.use(async (link) =>
      Promise.all((await link.primaries()).map((send) => this.names.search(send))),
    );
    // The next search needs a client that knows the primaries of its own time.
    this.searching.drop();
    for (const stream of found.flat()) this.found.add(stream);
    this.lastSearch = { fingerprint, endedAt: performance.now(), tookMs: performance.now() - startedAt };
  }

  private employ(stream: string): Worker | undefined {
    if (!this.workers.has(stream) && !this.loops.isEnded)
      this.workers.set(stream, new Worker(this.destination, { ...this.options, stream }, this.handle));
    return this.workers.get(stream);
  }

  private retire(stream: string): void {
    const closed = this.workers.get(stream)?.close();
    if (!closed) return;
    this.workers.delete(stream);
    this.retiring.add(closed);
    void closed.then(() => this.retiring.delete(closed));
  }

  private readonly handle = (expiry: Expiry<string | Buffer>): Promise<unknown> => {
    const handled = this.handling.then(() => this.handler(expiry));
    this.handling = handled.catch(() => {});
    return handled;
  };
}
