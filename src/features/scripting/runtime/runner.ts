// Runs one script at a time. One that passes `busy-reply-threshold` is suspended, and goes on in short slices
// between turns of the event loop, while a guard answers other clients with BUSY.

import { ReplyError } from '../../../base/errors';
import type { Timer } from '../../../base/time/clock';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import { type Guard, Stage } from '../../../engine/dispatch/guards';
import type { Compiled } from '../../../lua/compiler';
import { Abort, LuaError } from '../../../lua/errors';
import { LuaTable } from '../../../lua/table';
import { first, type Results, type Value } from '../../../lua/values';
import type { Args } from '../../../resp/args';
import type { ClusterOffer } from '../../offers/cluster';
import type { Host, Offers } from '../host';
import { busyError, FIRST_KEY, NOT_BUSY, type Script, ScriptFlag } from '../script';
import { failureText, Interpreter, type Origin } from './interpreter';
import type { LibraryFunction } from './registration';
import { ResultWriter } from './result-writer';
import { readWords } from './text';

const NESTED = new ReplyError('ERR A script cannot run another');
const NOT_READ_ONLY = new ReplyError('ERR Can not execute a script with write flag using *_ro command.');
const NOT_ON_CLUSTER = new ReplyError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
const UNKILLABLE = new ReplyError(
  'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
);
const KILLED = new Abort('ERR Script killed by user with SCRIPT KILL...');

export interface Run {
  readonly client: Client;
  readonly script: Script;
  args: Args;
  isKilled: boolean;
}

/** Quicker than `slice` for a few. */
function copyOf(values: readonly Value[]): Value[] {
  const copy: Value[] = new Array(values.length);
  for (let i = 0; i < values.length; i++) copy[i] = values[i];
  return copy;
}

export class ScriptRunner {
  readonly interpreter: Interpreter;
  running: Run | undefined = undefined;
  private readonly cluster: ClusterOffer;
  private thresholdMs = 0;
  private nextSlice: Timer | undefined = undefined;

  constructor(
    private readonly engine: Host,
    offers: Offers,
  ) {
    this.interpreter = new Interpreter(engine, offers);
    this.cluster = offers.cluster;
    engine.config.watch('busy-reply-threshold', (ms) => {
      this.thresholdMs = ms || Infinity;
    });
    engine.hooks.shutdown.add(() => this.stop());
  }

  /** Runs the script and writes its reply, now or in a later turn. */
  run(client: Client, script: Script, args: Args, keyCount: number, isReadOnly: boolean): void {
    if (this.running) throw NESTED;
    if (isReadOnly && !(script.flags & (ScriptFlag.NoWrites | ScriptFlag.Undeclared))) throw NOT_READ_ONLY;
    if (this.cluster.isEnabled) this.confine(script, args, keyCount);
    const { interpreter } = this;
    const { calls, machine, watchdog } = interpreter;
    const run: Run = { client, script, args, isKilled: false };
    this.running = run;
    calls.begin(client, isReadOnly ? script.flags | ScriptFlag.NoWrites : script.flags);
    watchdog.begin(this.thresholdMs, client.isReplaying, script.keepsState);
    try {
      const keys = readWords(machine, args, FIRST_KEY, FIRST_KEY + keyCount);
      const values = readWords(machine, args, FIRST_KEY + keyCount, args.count);
      calls.builder.borrowKeys(args, keys);
      if (interpreter.start(script, new LuaTable(copyOf(keys)), new LuaTable(values))) this.succeed(run);
      else this.becomeBusy(run);
    } catch (thrown) {
      this.fail(run, thrown);
    }
  }

  checkScript(code: string): void {
    if (this.running) throw NESTED;
    this.interpreter.checkScript(code);
  }

  /** Reads the clock again afterwards, or the time that this takes would come off the TTLs that the script sets. */
  compileScript(code: string): Compiled {
    if (this.running) throw NESTED;
    const compiled = this.interpreter.compileScript(code);
    const { dispatcher, keyspace } = this.engine;
    if (!dispatcher.current?.transaction?.isRunning) keyspace.tick();
    return compiled;
  }

  loadLibrary(code: string, origin: Origin): LibraryFunction[] {
    if (this.running) throw NESTED;
    return this.interpreter.loadLibrary(code, origin);
  }

  kill(kind: Script['kind']): void {
    const { running } = this;
    if (!running) throw NOT_BUSY;
    if (this.interpreter.calls.hasWritten) throw UNKILLABLE;
    if (running.script.kind !== kind) throw busyError(running.script);
    running.isKilled = true;
  }

  stop(): void {
    this.nextSlice?.cancel();
  }

  private confine({ flags }: Script, args: Args, keyCount: number): void {
    if (flags & ScriptFlag.NoCluster) throw NOT_ON_CLUSTER;
    const mayCross = flags & (ScriptFlag.Undeclared | ScriptFlag.AllowCrossSlotKeys);
    this.cluster.beginScript(mayCross ? undefined : args.range(FIRST_KEY, FIRST_KEY + keyCount));
  }

  private becomeBusy(run: Run): void {
    const { dispatcher, log } = this.engine;
    run.args = run.args.copy();
    this.interpreter.calls.builder.forgetKeys();
    log.warn(`The script ${run.script.name} has run for ${this.thresholdMs} ms; other clients now get BUSY.`);
    dispatcher.guards.toggle(Stage.Busy, this.refuseOthers, true);
    this.pause(run);
  }

  private pause(run: Run): void {
    const { engine } = this;
    engine.suspension.begin(run.client);
    this.nextSlice = engine.clock.soon(() => engine.resume(() => this.runSlice(run)));
  }

  private runSlice(run: Run): void {
    const { machine, watchdog } = this.interpreter;
    try {
      if (run.isKilled) throw KILLED;
      watchdog.beginSlice();
      if (!machine.proceed()) return this.pause(run);
      this.succeed(run);
    } catch (thrown) {
      this.fail(run, thrown);
    }
    this.engine.dispatcher.guards.toggle(Stage.Busy, this.refuseOthers, false);
    this.engine.resumePostponed();
  }

  private readonly refuseOthers: Guard = (client, command) => {
    if (!this.running || command.flags & Flag.AllowBusy) return;
    if (client.kind === 'primary') return 'postpone';
    throw busyError(this.running.script);
  };

  private succeed(run: Run): void {
    const { reply } = run.client;
    const start = reply.length;
    const writer = this.writerFor(run);
    try {
      writer.write(first(this.end()));
    } catch (thrown) {
      reply.truncate(start);
      throw thrown;
    }
    if (writer.hasWrittenError) this.countFailure(run);
  }

  private fail(run: Run, thrown: unknown): void {
    const { source, line } = this.interpreter.machine.site;
    this.end();
    this.countFailure(run);
    if (!(thrown instanceof LuaError || thrown instanceof Abort)) {
      return this.engine.dispatcher.replyWithError(run.client, thrown);
    }
    const table = thrown instanceof LuaError && thrown.value instanceof LuaTable ? thrown.value : undefined;
    this.writerFor(run).error(
      `${failureText(this.interpreter.machine, thrown)} script: ${run.script.name}, on ${source}:${line}.`,
      table,
    );
  }

  private end(): Results {
    this.running = undefined;
    return this.interpreter.finish();
  }

  private writerFor({ client }: Run): ResultWriter {
    const { calls, machine, watchdog } = this.interpreter;
    return new ResultWriter(
      client.reply,
      calls.client.reply.protocol,
      this.engine.stats,
      machine,
      watchdog.limitBytes,
    );
  }

  private countFailure({ args }: Run): void {
    this.engine.stats.failedCalls[(this.engine.registry.resolve(args) as Command).id]++;
  }
}
