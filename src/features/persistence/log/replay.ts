// Runs the commands in one file of a log. They go straight to their handlers, past guards and statistics, and
// time does not matter to them: the log itself says when each key expired.

import { Block } from '../../../base/bytes/block';
import { ByteBuffer } from '../../../base/bytes/byte-buffer';
import { quote } from '../../../base/bytes/quoting';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import { RequestQueue, type RequestReader } from '../../../engine/dispatch/request-queue';
import { reasonOf } from '../../../engine/shared/failures';
import { commandMeantBy } from '../../../engine/shared/requests';
import { Args } from '../../../resp/args';
import { INCOMPLETE, ProtocolError, RequestDecoder } from '../../../resp/decoder';
import { STEP_ELEMENTS, type Steps } from '../../../store/rdb/format';
import { RdbReader } from '../../../store/rdb/reader';
import { LoadError } from '../disk';
import type { FileSource } from '../files';
import type { Host } from '../host';
import type { Loading, Progress } from '../loading';
import { OldCommands } from './old-commands';

const READ_BYTES = 1024 * 1024;
const STAR = 0x2a;
/** Starts an annotation, such as Redis's timestamps. */
const HASH_SIGN = 0x23;
const LF = 0x0a;
const CRLF = 0x0d0a;
const SIGNATURE_BYTES = 5;
const MAX_SHOWN_NAME_BYTES = 40;

export class Replay {
  /** Where the last whole command or transaction ends. Less than the file's size if its tail is torn. */
  wholeBytes = 0;
  private readonly client: Client;
  private readonly decoder = new RequestDecoder();
  private readonly args = new Args();
  private readonly input = new ByteBuffer();
  /** Of the start of `input`, in the file. */
  private offset = 0;
  private readonly queue: RequestQueue;
  private isQueueing = false;
  /** Where EXEC has got to in the queue. */
  private queued: RequestReader | undefined;
  private readonly oldCommands: OldCommands;

  constructor(
    private readonly engine: Host,
    private readonly loading: Loading,
    private readonly source: FileSource,
  ) {
    this.client = engine.openClient('log');
    this.queue = new RequestQueue(engine.registry);
    this.oldCommands = new OldCommands(engine.registry, this.client);
  }

  /** Only the first file of a log may start with a snapshot. Throws a `LoadError` or an `RdbError`. */
  *run(isFirst: boolean, progress: Progress): Steps {
    const { source, input } = this;
    const start = progress.offset;
    if (isFirst && this.startsWithSnapshot()) {
      const reader = new RdbReader(source);
      yield* this.loading.loadAndInstall(reader, progress, true);
      this.wholeBytes = this.offset = reader.offset;
    }
    const block = Block.allocate(Math.min(READ_BYTES, source.size));
    for (let position = this.offset; position < source.size; position += READ_BYTES) {
      const length = Math.min(READ_BYTES, source.size - position);
      source.read(block.bytes.subarray(0, length), position);
      input.append(block, 0, length);
      while (this.step()) yield;
      progress.offset = start + this.offset;
    }
    if (this.endsWithCommand()) throw this.damage('a length runs over the commands that follow');
  }

  private startsWithSnapshot(): boolean {
    const head = Buffer.alloc(Math.min(SIGNATURE_BYTES, this.source.size));
    this.source.read(head, 0);
    return /^(REDIS|VALKE)/.test(head.toString('latin1'));
  }

  /** Returns whether `input` may hold more. */
  private step(): boolean {
    const { engine } = this;
    engine.keyspace.replaying = true;
    try {
      for (let count = 0; count < STEP_ELEMENTS; count++) {
        if (this.queued) this.runQueued(this.queued);
        else if (!this.takeFrame()) return false;
        if (!this.isQueueing && !this.queued) this.wholeBytes = this.offset;
      }
      return true;
    } catch (error) {
      throw error instanceof ProtocolError ? this.damage(error.message) : error;
    } finally {
      engine.keyspace.replaying = false;
      this.client.reply.release();
    }
  }

  private runQueued(request: RequestReader): void {
    if (request.next()) return this.execute(request.command, request.args);
    this.queued = undefined;
    this.queue.clear();
  }

  /** Returns whether `input` held a whole one. */
  private takeFrame(): boolean {
    const { input } = this;
    const end = input.length > 0 ? this.runFrame() : INCOMPLETE;
    if (end === INCOMPLETE) return false;
    this.offset += end - input.start;
    input.consume(end - input.start);
    return true;
  }

  /** Returns where the frame ends in `input`. */
  private runFrame(): number {
    const { block, start, end } = this.input;
    if (block.getUint8(start) === HASH_SIGN) {
      const length = block.bytes.subarray(start, end).indexOf(LF);
      return length < 0 ? INCOMPLETE : start + length + 1;
    }
    if (block.getUint8(start) !== STAR) throw this.damage('no command starts here');
    const frameEnd = this.decoder.decode(block, start, end, this.args);
    if (frameEnd === INCOMPLETE) return INCOMPLETE;
    if (!isWellFramed(this.args)) throw this.damage('a command is garbled');
    this.accept(this.args);
    return frameEnd;
  }

  private accept(args: Args): void {
    const command = commandMeantBy(this.engine, this.client, args);
    if (!command?.accepts(args.count) || !belongsInLog(command)) {
      const name = quote(args.text(0).slice(0, MAX_SHOWN_NAME_BYTES));
      throw this.damage(`${name} with ${args.count - 1} arguments is no write that Mayfly knows`);
    }
    if (command.name === 'multi') {
      if (this.isQueueing) throw this.damage('MULTI is inside a transaction');
      this.isQueueing = true;
    } else if (command.name === 'exec') {
      if (!this.isQueueing) throw this.damage('EXEC has no MULTI');
      this.isQueueing = false;
      this.queued = this.queue.read(this.args);
    } else if (this.isQueueing) {
      this.queue.add(command, args);
    } else {
      this.execute(command, args);
    }
  }

  /** A log holds only commands that succeeded, so a failure means that data would be missing. */
  private execute(command: Command, args: Args): void {
    try {
      this.runHandler(command, args);
      this.client.reply.truncate(0);
      if (!(command.flags & Flag.Write)) this.oldCommands.note(command, args);
    } catch (error) {
      const problem = `${command.name.toUpperCase()} failed: ${reasonOf(error)}`;
      throw new LoadError(this.source.path, problem, this.wholeBytes);
    }
  }

  private runHandler(command: Command, args: Args): void {
    try {
      command.run(this.client, args);
    } catch (error) {
      const substitute = this.oldCommands.substituteFor(command, args);
      if (!substitute) throw error;
      substitute.run(this.client, args);
    }
  }

  /** A damaged length looks like a torn tail, except that the file still ends with a whole command. */
  private endsWithCommand(): boolean {
    const { block, start, end } = this.input;
    const lastFrame = block.bytes.subarray(start, end).lastIndexOf('\r\n*');
    if (lastFrame < 0) return false;
    try {
      const args = new Args();
      const frameEnd = new RequestDecoder().decode(block, start + lastFrame + 2, end, args);
      return frameEnd === end && isWellFramed(args) && this.engine.registry.resolve(args) !== undefined;
    } catch {
      return false;
    }
  }

  private damage(problem: string): LoadError {
    return new LoadError(this.source.path, problem, this.offset);
  }
}

/** The decoder, like Redis's for clients, does not look at the line ends. */
function isWellFramed({ items, count }: Args): boolean {
  for (let i = 0; i < count; i++) {
    const { block, start, length } = items[i];
    if (block.getUint16(start + length) !== CRLF) return false;
  }
  return count > 0;
}

/** Redis before 7 also logged scripts as they were called. */
function belongsInLog({ flags, name }: Command): boolean {
  return (
    (flags & (Flag.Write | Flag.MayReplicate)) !== 0 ||
    /^(select|multi|exec|eval|evalsha|script\|(load|flush))$/.test(name)
  );
}
