import type { BlockPool } from '../../base/bytes/block-pool';
import { OUT_OF_MEMORY, ReplyError } from '../../base/errors';
import { Hook } from '../../base/hook';
import type { Log } from '../../base/log';
import type { Clock } from '../../base/time/clock';
import { LARGE_BYTES, type Memory } from '../../memory/memory';
import type { Args } from '../../resp/args';
import { REPLY_TOO_LARGE, ReplyWriter } from '../../resp/writer';
import type { Keyspace } from '../../store/keyspace';
import { type Client, Hold } from '../client';
import type { Outbox } from '../clients/outbox';
import { type Command, Flag } from '../command';
import { assertWellFormed } from '../commands/registry';
import type { Renames } from '../commands/renames';
import type { Effects } from '../effects/effects';
import { Guards } from './guards';
import type { Stats } from './stats';
import type { Suspension } from './suspension';

/** Reading the clock twice costs a third of a GET, so the times in INFO come from one call in this many. */
const SAMPLE_INTERVAL = 64;
/** A quick command with more words than this may well be slow, so it is always timed. */
const MAX_QUICK_WORDS = 64;
/** A quick command that moves this many bytes, or does as much other work, may have been slow. */
export const MAX_QUICK_EFFORT: number = 32 * 1024;
/** After work this long, the server's idea of the time is brought up to date. */
const SLOW_WORK_MS = 0.1;
/** A call this long counts as itself, and stands for no others. */
const SLOW_CALL_MS = 1;
/** What storing a word may take besides its bytes. */
const WORD_OVERHEAD_BYTES = 64;

const NOT_IN_MULTI = new ReplyError('ERR Command not allowed inside a transaction');
/** The same text, from a write that has not begun. */
const NO_ROOM = new ReplyError(OUT_OF_MEMORY.message);
const INTERNAL_ERROR = new ReplyError('ERR internal error; the server log has the details');

interface Host {
  readonly clock: Clock;
  readonly log: Log;
  readonly blocks: BlockPool;
  readonly keyspace: Keyspace;
  readonly stats: Stats;
  readonly effects: Effects;
  readonly outbox: Outbox;
  readonly suspension: Suspension;
}

/** Takes a request from its checks, through its handler, to its propagation. */
export class Dispatcher {
  readonly guards: Guards = new Guards();
  /** Every request, once, whether it ran, was queued or was refused. */
  readonly requested = new Hook<[client: Client, args: Args]>();
  /** A command that has passed its checks runs next. */
  readonly calling = new Hook<[client: Client, command: Command, args: Args]>();
  /** Every command that has run, those inside transactions and scripts too. */
  readonly called = new Hook<[client: Client, command: Command, args: Args]>();
  /** Every command that was timed and took `slowMs` or more. */
  readonly slow = new Hook<[client: Client, command: Command, args: Args, elapsedMs: number]>();
  /** Every command that was timed, and whose request and reply together may have had `largeBytes` or more. */
  readonly large = new Hook<[client: Client, command: Command, args: Args, replyBytes: number]>();
  /** A command failed when it may have changed data, and none of that is propagated. */
  readonly interrupted = new Hook<[client: Client, command: Command, args: Args]>();
  /** An outermost command is over, and its reply is written. */
  readonly finished = new Hook<[client: Client]>();
  slowMs = Infinity;
  largeBytes = Infinity;
  /** Set if clients know some commands by other names, or not at all. */
  renames: Renames | undefined = undefined;

  /** The client whose outermost command is running. */
  current: Client | undefined = undefined;
  /** How many commands are running inside each other. */
  depth = 0;
  /** Pushes to the current client, which must not land inside its reply. */
  private readonly heldPushes: ReplyWriter;
  private readonly keyspace: Keyspace;
  private readonly effects: Effects;
  private readonly memory: Memory;
  private readonly reasonsToTimeAll = new Set<string>();
  private timesEverything = false;
  private isClockStale = false;
  /** When the clock was last read. All that has run since was quick, so it will do as the next command's start. */
  private lapStart = -Infinity;

  constructor(private readonly engine: Host) {
    this.keyspace = engine.keyspace;
    this.effects = engine.effects;
    this.memory = engine.keyspace.storage.memory;
    this.heldPushes = new ReplyWriter(engine.blocks);
  }

  /** While there is any reason to, quick commands are all timed too. */
  timeEverything(reason: string, on: boolean): void {
    if (on) this.reasonsToTimeAll.add(reason);
    else this.reasonsToTimeAll.delete(reason);
    this.timesEverything = this.reasonsToTimeAll.size > 0;
  }

  /** Call before a run of requests. */
  startLap(): number {
    this.lapStart = this.engine.clock.elapsedMs();
    return this.lapStart;
  }

  /** Handles a client's request. Returns false if it was put off, and must be handed in again. */
  dispatch(client: Client, command: Command | undefined, args: Args): boolean {
    const replyStart = client.reply.length;
    this.current = client;
    client.lastCommand = command;
    try {
      assertWellFormed(command, args);
      if (!this.admit(client, command, args)) {
        this.current = undefined;
        client.hold(Hold.Postponed);
        return false;
      }
      if (!client.transaction || command.flags & Flag.Unqueued) this.call(client, command, args);
      else client.transaction.queue(command, args, command.flagsFor(client, args));
    } catch (error) {
      this.reject(client, command, error);
    }
    if (this.requested.active) this.requested.emit(client, args);
    if (client.holds & Hold.Suspended) this.finishLater(client, replyStart);
    else this.finish(client, replyStart);

    return true;
  }

  /** Runs a blocked client's command again, now that its key has changed. */
  retry(client: Client, command: Command, args: Args): void {
    const replyStart = client.reply.length;
    this.current = client;
    this.startLap();
    try {
      if (this.guards.active) this.guards.admit(client, command, args);
      this.call(client, command, args);
    } catch (error) {
      this.reject(client, command, error);
    }
    this.finish(client, replyStart);
  }

  /** Runs a command that has passed its checks, and writes its reply or error. EXEC and scripts call this too. */
  call(client: Client, command: Command, args: Args): void {
    const { keyspace, effects, memory } = this;
    const { db, reply } = client;
    const { flags, id } = command;
    const requestBytes = args.roughBytes;
    const isSample = this.timesEverything || (this.engine.stats.calls[id] & (SAMPLE_INTERVAL - 1)) === 0;
    if (this.calling.active) this.calling.emit(client, command, args);
    if (isSample) this.startLap();
    const startedAt = this.lapStart;
    const changesBefore = keyspace.changes;
    const effortBefore = memory.effort;
    const replyStart = reply.length;
    effects.handled = false;
    this.depth++;
    try {
      if (requestBytes + args.count * WORD_OVERHEAD_BYTES >= LARGE_BYTES)
        this.reserveMemory(client, command, args);
      command.run(client, args);
    } catch (error) {
      reply.truncate(replyStart);
      this.fail(client, command, args, error, keyspace.changes !== changesBefore);
    }
    this.depth--;
    if (client.wait === undefined || !client.wait.isUnserved) {
      this.engine.stats.calls[id]++;
      client.caller.commandCount++;
    }
    if (effects.active && keyspace.changes !== changesBefore && !effects.handled && !(flags & Flag.Wrapper)) {
      effects.record(db, args);
    }
    const effort = ((memory.effort - effortBefore) >>> 0) + requestBytes + reply.length - replyStart;
    const mayBeSlow =
      !(flags & (Flag.Fast | Flag.Quick)) || effort > MAX_QUICK_EFFORT || args.count > MAX_QUICK_WORDS;
    if (isSample || mayBeSlow) {
      this.recordTime(client, command, args, startedAt, isSample);
      if (effort >= this.largeBytes) this.large.emit(client, command, args, reply.length - replyStart);
    }
    if (this.called.active) this.called.emit(client, command, args);
  }

  /** Answers a command that may not run. */
  reject(client: Client, command: Command | undefined, error: unknown): void {
    if (command) this.engine.stats.rejectedCalls[command.id]++;
    client.transaction?.fail();
    this.replyWithError(
      client,
      command && error instanceof ReplyError ? command.refuse(client, error) : error,
    );
  }

  replyWithError(client: Client, error: unknown): void {
    if (!(error instanceof ReplyError))
      this.engine.log.error({ err: error }, 'A command failed unexpectedly');
    const { message } = error instanceof ReplyError ? error : INTERNAL_ERROR;
    this.engine.stats.countError(message);
    if (client.isReplaying) this.engine.stats.unexpectedErrors++;
    client.reply.error(message);
  }

  /** Where to write a message or other push for this client. */
  pushesTo(client: Client): ReplyWriter {
    // Even if its writer is not empty: flushing is where a backlog meets its limit.
    this.engine.outbox.add(client);
    if (client !== (this.engine.suspension.client ?? this.current)) return client.reply;
    this.heldPushes.protocol = client.reply.protocol;
    return this.heldPushes;
  }

  private admit(client: Client, command: Command, args: Args): boolean {
    if (client.transaction && command.flags & Flag.NoMulti) throw NOT_IN_MULTI;
    if (this.guards.active && !this.guards.admit(client, command, args)) return false;
    if (
      client.subscriptionCount > 0 &&
      client.reply.protocol === 2 &&
      !(command.flags & Flag.WhileSubscribed)
    ) {
      throw notWhileSubscribed(command);
    }
    return true;
  }

  private fail(
    client: Client,
    command: Command,
    args: Args,
    error: unknown,
    hasReportedChange: boolean,
  ): void {
    this.engine.stats.failedCalls[command.id]++;
    this.replyWithError(client, error);
    this.effects.suppress();
    if (isHalfDone(command, error, hasReportedChange)) this.interrupted.emit(client, command, args);
  }

  /** A write that ran out of memory half way could be neither undone nor propagated, so it must not start. */
  private reserveMemory(client: Client, { flags }: Command, args: Args): void {
    if (!(flags & Flag.DenyOom) || client.isReplaying) return;
    if (this.memory.control?.reserve(args.byteLength + args.count * WORD_OVERHEAD_BYTES) === false)
      throw NO_ROOM;
  }

  /** The command counts as running until it has been resumed to its end. */
  private finishLater(client: Client, replyStart: number): void {
    this.current = undefined;
    this.depth++;
    this.engine.suspension.andThen(() => {
      this.depth--;
      this.finish(client, replyStart);
    });
  }

  private finish(client: Client, replyStart: number): void {
    const { engine, heldPushes } = this;
    this.effects.endUnit();
    this.current = undefined;
    if (client.mutedReplies > 0) {
      if (!client.wait) client.mutedReplies--;
      client.reply.truncate(replyStart);
    }
    if (heldPushes.length > 0 && !engine.suspension.client) {
      client.reply.raw(heldPushes.block, 0, heldPushes.length);
      heldPushes.release();
    }
    if (this.finished.active) this.finished.emit(client);
    if (this.isClockStale) {
      this.isClockStale = false;
      engine.keyspace.tick();
    }
  }

  /** `startedAt` is exact for a sample. For another call it may be early by the quick commands that came before. */
  private recordTime(
    client: Client,
    command: Command,
    args: Args,
    startedAt: number,
    isSample: boolean,
  ): void {
    const { suspension, stats } = this.engine;
    if (client === suspension.client) {
      return suspension.andThen(
        this.recordTime.bind(this, client, command, args.copy(), startedAt, isSample),
      );
    }
    this.startLap();
    const elapsedMs = this.lapStart - startedAt;
    const isSlow = elapsedMs >= SLOW_CALL_MS;
    const { wait } = client;
    if (wait?.isUnserved) wait.spentMs += isSample || isSlow ? elapsedMs : 0;
    else if (isSample || isSlow) stats.recordTime(command.id, elapsedMs + (wait?.spentMs ?? 0), !isSlow);
    if (elapsedMs >= SLOW_WORK_MS) this.isClockStale = true;
    // The command around this one, if there is one, has been slow too.
    if (isSlow) this.memory.spend(MAX_QUICK_EFFORT);
    if (elapsedMs >= this.slowMs) this.slow.emit(client, command, args, elapsedMs);
  }
}

/** A command makes its own checks before it changes anything, but memory can run out at any point. */
function isHalfDone({ flags }: Command, error: unknown, hasReportedChange: boolean): boolean {
  if (flags & Flag.Wrapper || !(flags & (Flag.Write | Flag.MayReplicate))) return false;
  return (
    hasReportedChange ||
    !(error instanceof ReplyError) ||
    error === OUT_OF_MEMORY ||
    error === REPLY_TOO_LARGE
  );
}

function notWhileSubscribed({ name }: Command): ReplyError {
  return new ReplyError(
    `ERR Can't execute '${name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
  );
}
