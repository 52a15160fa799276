// Three loops share one handler: one waits for new entries, one takes over entries that have been pending for too
// long, and one keeps those that this worker holds from looking so. No read has a timeout, since that would be a
// deadline for a test's manual clock to stop at.

import type { ExpiryHandler, ExpiryWorker } from './api';
import { Connection, type Destination, isGroupMissing, isGroupThere } from './connection';
import { entriesRead, parseEntries, piecesAmong, type StreamEntry, toExpiry } from './entries';
import { Loops, type Options } from './loops';

const BATCH_ENTRIES = 32;
/** How long `close` waits for a server that does not answer. */
const LAST_ACK_WAIT_MS = 2000;
const START_OF_PENDING = '0-0';

function unless(isHarmless: (error: unknown) => boolean): (error: unknown) => void {
  return (error) => {
    if (!isHarmless(error)) throw error;
  };
}

/** Reads one stream. */
export class Worker implements ExpiryWorker {
  readonly ready: Promise<void>;
  private becomeReady = (): void => {};
  private readonly reading: Connection;
  private readonly asking: Connection;
  private readonly loops: Loops;
  private readonly running: Promise<unknown>;
  /** The IDs of the entries that it has been given, and has yet to finish with. */
  private readonly held = new Set<string>();
  private readonly acknowledging = new Set<Promise<void>>();
  private handling: Promise<void> = Promise.resolve();
  private hasGroup = false;
  private claimFrom = START_OF_PENDING;
  private isClosing = false;
  private closing: Promise<void> | undefined = undefined;

  constructor(
    destination: Destination,
    private readonly options: Options,
    private readonly handler: ExpiryHandler<string | Buffer>,
  ) {
    this.reading = new Connection(destination, options.stream);
    this.asking = new Connection(destination, options.stream);
    this.loops = new Loops(options);
    this.ready = new Promise((resolve) => {
      this.becomeReady = resolve;
    });
    const isClosing = (): boolean => this.isClosing;
    this.running = Promise.all([
      this.loops.repeat(() => this.read(), isClosing),
      this.loops.repeat(() => this.reclaim(), isClosing),
      this.loops.repeat(() => this.renew()),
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
    this.isClosing = true;
    this.reading.drop();
    await this.handling;
    await Promise.race([Promise.all(this.acknowledging), this.loops.sleep(LAST_ACK_WAIT_MS)]);
    this.loops.end();
    this.asking.drop();
    await this.running;
    this.becomeReady();
  }

  private async read(): Promise<void> {
    const { stream, group, consumer } = this.options;
    if (!this.hasGroup) return this.ensureGroup();
    const request = ['GROUP', group, consumer, 'COUNT', BATCH_ENTRIES, 'BLOCK', 0, 'STREAMS', stream, '>'];
    const reply = await this.reading.send('XREADGROUP', ...request).catch((error: unknown) => {
      this.hasGroup = false;
      throw error;
    });
    await this.take(entriesRead(reply));
  }

  /**
   * From the stream's start, so that what expired before there was a worker is handled too. It looks first, since a
   * server at its memory limit refuses XGROUP CREATE, and that is when the stream most needs a reader.
   */
  private async ensureGroup(): Promise<void> {
    const { reading } = this;
    const { stream, group } = this.options;
    try {
      await reading.send('XPENDING', stream, group);
    } catch (error) {
      if (!isGroupMissing(error) || this.isClosing) throw error;
      await reading.send('XGROUP', 'CREATE', stream, group, 0, 'MKSTREAM').catch(unless(isGroupThere));
    }
    this.hasGroup = true;
    this.becomeReady();
  }

  private async reclaim(): Promise<void> {
    const { stream, group, consumer, retryAfterMs } = this.options;
    const from = this.claimFrom;
    this.claimFrom = START_OF_PENDING;
    if (from === START_OF_PENDING) await this.loops.rest();
    if (!this.hasGroup || this.isClosing) return;
    const request = [stream, group, consumer, retryAfterMs, from, 'COUNT', BATCH_ENTRIES];
    const [next, entries] = (await this.asking.send('XAUTOCLAIM', ...request)) as [Buffer, unknown];
    this.claimFrom = String(next);
    await this.take(parseEntries(entries).filter(({ id }) => !this.held.has(id)));
  }

  private async renew(): Promise<void> {
    const { stream, group, consumer } = this.options;
    await this.loops.rest();
    if (this.held.size === 0 || this.loops.isEnded) return;
    await this.asking.send('XCLAIM', stream, group, consumer, 0, ...this.held, 'JUSTID');
  }

  /** Whoever is given an expiry's last piece handles and acknowledges them all. */
  private async take(entries: readonly StreamEntry[]): Promise<void> {
    if (this.isClosing) return;
    for (const entry of entries.filter(({ piece, pieces }) => piece === pieces)) {
      this.held.add(entry.id);
      this.handling = this.handling.then(() => this.handle(entry));
    }
    await this.handling;
    await Promise.all(this.acknowledging);
  }

  private async handle(last: StreamEntry): Promise<void> {
    try {
      const pieces = last.pieces === 1 ? [last] : await this.fetchPieces(last);
      await this.handler(toExpiry<string | Buffer>(pieces, this.options.buffers ? (bytes) => bytes : String));
      const acknowledged = this.acknowledge(pieces).finally(() => {
        this.held.delete(last.id);
        this.acknowledging.delete(acknowledged);
      });
      this.acknowledging.add(acknowledged);
    } catch (error) {
      this.held.delete(last.id);
      this.loops.report(error, last.id);
    }
  }

  private async fetchPieces(last: StreamEntry): Promise<StreamEntry[]> {
    const reply = await this.asking.send(
      'XREVRANGE',
      this.options.stream,
      last.id,
      '-',
      'COUNT',
      last.pieces,
    );
    return piecesAmong(last, parseEntries(reply));
  }

  /** It tries until it succeeds, since giving up would have the expiry handled twice. */
  private acknowledge(pieces: readonly StreamEntry[]): Promise<void> {
    const { stream, group, keepEntries } = this.options;
    const command = keepEntries
      ? ['XACK', stream, group]
      : ['XACKDEL', stream, group, 'ACKED', 'IDS', pieces.length];
    let isDone = false;
    const attempt = async (): Promise<void> => {
      await this.asking.send(...command, ...pieces.map(({ id }) => id)).catch(unless(isGroupMissing));
      isDone = true;
    };
    return this.loops.repeat(attempt, () => isDone);
  }
}
