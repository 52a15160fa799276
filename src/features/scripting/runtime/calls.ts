import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { type Command, Flag } from '../../../engine/command';
import { Stage } from '../../../engine/dispatch/guards';
import { Target } from '../../../engine/effects/effects';
import { commandMeantBy } from '../../../engine/shared/requests';
import { LuaError } from '../../../lua/errors';
import type { Arguments } from '../../../lua/library/arguments';
import type { CallShape, Machine } from '../../../lua/machine';
import type { LuaFunction, Value } from '../../../lua/values';
import type { Args } from '../../../resp/args';
import { Marker } from '../../../resp/writer';
import type { Host } from '../host';
import { ScriptFlag } from '../script';
import { errorTable, failedCall } from './errors';
import { ReplyReader } from './reply-reader';
import { encodeLiterals, type LiteralWords, RequestBuilder } from './request-builder';

const UNKNOWN_COMMAND = new ReplyError('ERR Unknown Redis command called from script');
const WRONG_ARITY = new ReplyError('ERR Wrong number of args calling Redis command from script');
const NOT_ALLOWED = new ReplyError('ERR This Redis command is not allowed from script');
const READ_ONLY = new ReplyError('ERR Write commands are not allowed from read-only scripts.');
const STALE = new ReplyError('ERR Can not execute the command on a stale replica');

/** A quick command costs a script about as much as this many rounds of a loop. */
const QUICK_CALL_FUEL = 20;
const SLOW_CALL_FUEL = 200;
const REPLY_BYTES_PER_FUEL = 64;
const MAX_KEPT_REPLY_BYTES = 64 * 1024;

const UNKNOWN_SHAPE: CallShape = { literals: [], ignoresResults: false };

/** One `redis.call` or `redis.pcall` in a script's text, and what stays the same each time that it runs. */
class CallSite {
  /** Made by the first call. */
  words: LiteralWords | undefined = undefined;
  /** Set if the literals alone name it. */
  command: Command | undefined = undefined;

  constructor(
    readonly shape: CallShape,
    /** Whether an error is thrown, and not returned. */
    readonly raises: boolean,
  ) {}
}

/** Runs the commands that the running script calls. */
export class Calls {
  readonly client: Client;
  /** From its first write on, a script must be able to finish: it is neither refused nor killed. */
  hasWritten = false;
  /** Narrowed by `redis.set_repl`. */
  targets: Target = Target.All;
  /** For DEBUG: lets scripts call the commands that are closed to them. */
  allowsAnyCommand = false;
  private flags: ScriptFlag = ScriptFlag.Undeclared;
  readonly builder: RequestBuilder;
  private readonly reader: ReplyReader;

  constructor(
    private readonly engine: Host,
    readonly machine: Machine,
  ) {
    this.client = engine.openClient('script');
    this.builder = new RequestBuilder(machine);
    this.reader = new ReplyReader(machine);
  }

  begin(caller: Client, flags: ScriptFlag): void {
    const { client } = this;
    client.caller = caller;
    client.db = caller.db;
    client.reply.protocol = 2;
    this.flags = flags;
    this.hasWritten = false;
    this.targets = Target.All;
  }

  end(): void {
    this.client.caller = this.client;
    this.builder.forgetKeys();
  }

  /** `redis.call` if `raises`, and otherwise `redis.pcall`. */
  luaFunction(raises: boolean): LuaFunction {
    const specialize = (shape: CallShape): LuaFunction => {
      const site = new CallSite(shape, raises);
      return (...values) => this.call(values, site);
    };
    const general = specialize(UNKNOWN_SHAPE);
    this.machine.specializers.set(general, specialize);
    return general;
  }

  private call(values: Arguments, site: CallSite): Value {
    const { client, engine } = this;
    const { reply } = client;
    let command: Command | undefined;
    let args: Args | undefined;
    try {
      site.words ??= encodeLiterals(site.shape.literals);
      args = this.builder.build(values, site.words);
      command = site.command ?? this.resolveAt(site, args);
      this.admit(command, args);
    } catch (error) {
      return this.refuse(error, args !== undefined, command, site.raises);
    }
    if (command.flags & Flag.Write) this.hasWritten = true;
    client.lastCommand = command;
    reply.truncate(0);
    if (this.targets === Target.All) engine.dispatcher.call(client, command, args);
    else this.callForTargets(command, args);
    this.machine.spend(command.flags & (Flag.Fast | Flag.Quick) ? QUICK_CALL_FUEL : SLOW_CALL_FUEL);
    return reply.length === 0 ? undefined : this.takeReply(site);
  }

  /** Apart from `call`, where a closure would cost every call an allocation. */
  private callForTargets(command: Command, args: Args): void {
    const { effects, dispatcher } = this.engine;
    effects.only(this.targets, () => dispatcher.call(this.client, command, args));
  }

  /** The request that some values spell, and its command if there is one. */
  parse(values: Arguments): { args: Args; command: Command | undefined } {
    const args = this.builder.build(values, []);
    return { args, command: commandMeantBy(this.engine, this.client, args) };
  }

  private resolveAt(site: CallSite, args: Args): Command | undefined {
    const command = commandMeantBy(this.engine, this.client, args);
    // A renamed command has had its first word replaced, which has to be done each time.
    const isLiteral = site.words?.[0] === args.items[0] && !this.client.isReplaying;
    if (isLiteral && command && !command.parent && !command.isContainer) site.command = command;
    return command;
  }

  private takeReply({ shape, raises }: CallSite): Value {
    const { reply } = this.client;
    const { block, length } = reply;
    if (length > MAX_KEPT_REPLY_BYTES) reply.release(false);
    this.machine.spend(length / REPLY_BYTES_PER_FUEL);
    const isRaised = raises && block.getUint8(0) === Marker.Error;
    if (shape.ignoresResults && !isRaised) return undefined;
    const value = this.reader.read(block, length);
    if (isRaised) throw new LuaError(value);
    return value;
  }

  private admit(command: Command | undefined, args: Args): asserts command is Command {
    if (!command) throw UNKNOWN_COMMAND;
    if (!command.accepts(args.count)) throw WRONG_ARITY;
    if (command.flags & Flag.NoScript && !this.allowsAnyCommand) throw NOT_ALLOWED;
    const { guards } = this.engine.dispatcher;
    const isGuarded = guards.active && !this.client.isReplaying;
    if (isGuarded) guards.admit(this.client, command, args, Stage.Permission);
    if (this.flags & ScriptFlag.NoWrites && command.flags & (Flag.Write | Flag.MayReplicate)) throw READ_ONLY;
    if (!isGuarded) return;
    if (!this.hasWritten) this.admitBeforeFirstWrite(command, args);
    guards.admit(this.client, command, args, Stage.Routing);
  }

  private admitBeforeFirstWrite(command: Command, args: Args): void {
    const { client } = this;
    const { guards } = this.engine.dispatcher;
    try {
      guards.admit(client, command, args, Stage.Role);
    } catch (error) {
      throw error instanceof ReplyError && error.message.startsWith('MASTERDOWN') ? STALE : error;
    }
    if (command.flags & Flag.Write) guards.admit(client, command, args, Stage.Durability);
    if (!(this.flags & ScriptFlag.AllowOom)) guards.admit(client, command, args, Stage.Room);
  }

  /** Values that spell no request are the script's mistake, and do not count as a refused command. */
  private refuse(error: unknown, isRequest: boolean, command: Command | undefined, raises: boolean): Value {
    if (!(error instanceof ReplyError)) throw error;
    const { stats } = this.engine;
    if (isRequest) stats.countError(error.message);
    if (command) stats.rejectedCalls[command.id]++;
    const table = (isRequest ? failedCall : errorTable)(error.message);
    if (raises) throw new LuaError(table);
    return table;
  }
}
