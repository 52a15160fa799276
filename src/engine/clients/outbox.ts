import { Hook } from '../../base/hook';
import type { Clock, Timer } from '../../base/time/clock';
import { type Client, Hold } from '../client';

/** A round with many reads sends after this many, or this much, while the replies are still in the CPU's cache. */
const MAX_DEFERRED_ANSWERS = 64;
const MAX_DEFERRED_BYTES = 512 * 1024;
/** After a round in which one client waited for nobody, this many reads are answered at once. */
const HASTY_READS = 8;

/**
 * Decides when replies leave: once per round of the event loop, after all reads. Messages then share a write, and
 * a peer with many connections is woken once for all of them, which saves a fifth of a pipelined GET.
 */
export class Outbox {
  /** Replies are about to leave: the last moment to log the writes that they acknowledge. */
  readonly beforeSend: Hook = new Hook();
  /** All connections have been read, and the replies leave next. */
  readonly roundEnding: Hook = new Hook();
  /** The client whose turn it is, for whom `answer` will be called. */
  serving: Client | undefined = undefined;
  /** While set, it is called in place of `link.flush()`, and sees to that itself. */
  divert: ((client: Client) => void) | undefined = undefined;
  private waiting: Client[] = [];
  private lastReaderId = 0;
  private readsInRound = 0;
  private hastyReads = 0;
  private deferredAnswers = 0;
  private deferredBytes = 0;
  private timer: Timer | undefined;
  private isPaused = false;

  constructor(private readonly clock: Clock) {}

  /** Whether anything is yet to be flushed. */
  get hasWaiting(): boolean {
    return this.waiting.length > 0;
  }

  add(client: Client): void {
    if (client.awaitsFlush || client === this.serving) return;
    client.awaitsFlush = true;
    this.waiting.push(client);
    if (!this.isPaused) this.timer ??= this.clock.soon(this.endRound);
  }

  /** Call for each read. Returns whether it waits for the end of the round, which pays only if others come too. */
  joinRound(client: Client): boolean {
    const isAlone = client.id === this.lastReaderId || this.hastyReads > 0;
    this.lastReaderId = client.id;
    if (this.hastyReads > 0) this.hastyReads--;
    if (isAlone && !this.timer) return false;
    this.timer ??= this.clock.soon(this.endRound);
    this.readsInRound++;
    return true;
  }

  /** Ends a client's turn. */
  answer(client: Client): void {
    if (this.timer) this.defer(client);
    else this.flush(client);
  }

  flush(client: Client): void {
    if (client.holds & Hold.Suspended) return;
    if (this.beforeSend.active) this.beforeSend.emit();
    if (!this.isPaused) return this.divert ? this.divert(client) : client.link?.flush();
    if (!client.awaitsFlush) this.waiting.push(client);
    client.awaitsFlush = true;
  }

  flushAll(): void {
    const { waiting } = this;
    this.waiting = [];
    this.deferredAnswers = 0;
    this.deferredBytes = 0;
    for (const client of waiting) {
      client.awaitsFlush = false;
      this.flush(client);
    }
  }

  /** Keeps all replies back until `resume`. Commands go on running. */
  pause(): void {
    this.isPaused = true;
  }

  resume(): void {
    this.isPaused = false;
    this.flushAll();
  }

  stop(): void {
    this.pause();
    this.timer?.cancel();
  }

  private readonly endRound = (): void => {
    this.roundEnding.emit();
    if (this.readsInRound === 1) this.hastyReads = HASTY_READS;
    this.readsInRound = 0;
    this.timer = undefined;
    this.flushAll();
  };

  private defer(client: Client): void {
    this.add(client);
    this.deferredBytes += client.reply.length;
    const isEnough =
      ++this.deferredAnswers >= MAX_DEFERRED_ANSWERS || this.deferredBytes >= MAX_DEFERRED_BYTES;
    if (isEnough && !this.isPaused) this.flushAll();
  }
}
