import type { Slice } from '../../../base/bytes/slice';
import type { Timer } from '../../../base/time/clock';
import { runSlice } from '../../../base/time/slices';
import { Flag } from '../../../engine/command';
import { type Guard, Stage } from '../../../engine/dispatch/guards';
import type { Host } from '../host';
import type { Follower } from './follower';
import { INDEXED_DATABASE, type SearchIndex } from './search-index';

/** With no more keys than this, a scan is over so soon that a query had better wait for it. */
const MAX_KEYS_TO_AWAIT = 10_000;
const KEYS_PER_LOOK = 32;
const CURSOR_END = 2 ** 32;
/** These tell how far a scan is, or have no use for its documents. */
const NEVER_WAITING = /^ft\.(info|_list|aliaslist|syndump|config|dict|sug|cursor)/;

/** One pass over the keys, for some indexes. Keys that are written meanwhile are indexed as they are written. */
class Scan {
  cursor = 0;
  isAtEnd = false;
  /** Those that were found under a prefix, and are still to be read. */
  readonly keys: Slice[] = [];

  constructor(
    readonly indexes: Set<SearchIndex>,
    /** Whether queries wait for its end, or see what there is so far. */
    readonly isAwaited: boolean,
  ) {}
}

/** Indexes the keys that were there before an index, or before its change, a slice of time at a time. */
export class Scans {
  private queue: Scan[] = [];
  private nextSlice: Timer | undefined;

  constructor(
    private readonly engine: Host,
    private readonly follower: Follower,
    private readonly find: (name: string) => SearchIndex | undefined,
  ) {}

  /** `isLoad` is for indexes that were whole, and that no query may see otherwise. */
  start(indexes: readonly SearchIndex[], isLoad: boolean): void {
    const { size } = this.engine.keyspace.database(INDEXED_DATABASE).table;
    const isAwaited = isLoad || size <= MAX_KEYS_TO_AWAIT || indexes.some((it) => this.scanOf(it)?.isAwaited);
    for (const index of indexes) this.cancel(index);
    if (size > 0 && indexes.length > 0) this.queue.push(new Scan(new Set(indexes), isAwaited));
    this.settle();
  }

  cancel(index: SearchIndex): void {
    if (!this.scanOf(index)?.indexes.delete(index)) return;
    this.settle();
    this.engine.resumePostponed();
  }

  /** From 0 to 1, or undefined if no scan is under way. */
  progressOf(index: SearchIndex): number | undefined {
    const scan = this.scanOf(index);
    return scan && scan.cursor / CURSOR_END;
  }

  /** For a query that cannot be put off, as one in a script or a transaction. */
  finishIfAwaited(index: SearchIndex): void {
    const scan = this.scanOf(index);
    if (!scan?.isAwaited) return;
    while (this.step(scan));
    this.settle();
  }

  stop(): void {
    this.nextSlice?.cancel();
  }

  private scanOf(index: SearchIndex): Scan | undefined {
    return this.queue.find(({ indexes }) => indexes.has(index));
  }

  private readonly work = (): void => {
    const { clock } = this.engine;
    this.nextSlice = undefined;
    const scan = this.queue.find(({ isAwaited }) => isAwaited) ?? this.queue[0];
    if (!scan) return;
    const indexes = [...scan.indexes];
    const startedAt = clock.elapsedMs();
    try {
      runSlice(clock, () => this.step(scan));
    } finally {
      for (const index of indexes) index.scanMs += clock.elapsedMs() - startedAt;
      this.settle();
    }
  };

  /** Returns whether there is more to do. */
  private step(scan: Scan): boolean {
    const { prefixes } = this.follower;
    const key = scan.keys.pop();
    if (key) {
      const indexes = prefixes.covering(key).filter((index) => scan.indexes.has(index));
      if (indexes.length > 0) this.follower.refresh(key, indexes, false);
    } else if (scan.isAtEnd) {
      scan.indexes.clear();
      return false;
    } else {
      const { table } = this.engine.keyspace.database(INDEXED_DATABASE);
      const next = table.index.scan(scan.cursor, KEYS_PER_LOOK, (handle) => {
        const entry = table.open(handle);
        if (prefixes.mayCover(entry.key)) scan.keys.push(entry.key.copy());
      });
      scan.isAtEnd = next === 0;
      scan.cursor = next || CURSOR_END - 1;
    }
    return true;
  }

  private settle(): void {
    const { engine } = this;
    const awaited = this.queue.filter(({ isAwaited }) => isAwaited);
    this.queue = this.queue.filter(({ indexes }) => indexes.size > 0);
    const isHolding = this.queue.some(({ isAwaited }) => isAwaited);
    engine.dispatcher.guards.toggle(Stage.Pause, this.holdQueries, isHolding);
    if (awaited.some(({ indexes }) => indexes.size === 0)) engine.resumePostponed();
    if (this.queue.length > 0) this.nextSlice ??= engine.clock.soon(() => engine.turn(this.work));
  }

  private readonly holdQueries: Guard = (client, { name, flags }, args) => {
    const mayWait = this.engine.dispatcher.depth === 0 && !client.transaction && !client.isReplaying;
    if (!mayWait || !(flags & Flag.ReadOnly) || !name.startsWith('ft.') || NEVER_WAITING.test(name)) return;
    const index = this.find(args.text(1));
    if (index && this.scanOf(index)?.isAwaited) return 'postpone';
  };
}
