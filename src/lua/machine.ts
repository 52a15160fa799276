// Runs compiled code.
//
// A Lua function that loops or calls an unknown function is a generator. Calling it only makes a frame, which
// the caller yields to `run`; `run` keeps the frames on the thread's own stack. So Lua's recursion never uses
// JavaScript's stack, a tail call is a returned frame, a coroutine is another thread, and a script can be set
// aside between any two steps. Loops and calls spend fuel, and when it is gone the host gets a look.

import { LibraryError, LuaError, NATIVE_SITE, type Site, toLuaError } from './errors';
import { Identities } from './hashing';
import { bytesOfCells, LuaTable } from './table';
import { Thread } from './thread';
import { type Frame, isFrame, type LuaFunction, type Results, typeName, type Value } from './values';

const FUEL = 2000;
/** With a large string at hand, even a comparison takes long, so the host is asked sooner. */
const SCARCE_FUEL = 32;
const BYTES_PER_FUEL = 64;
export const LARGE_BYTES = 64 * 1024;
/** From this size on, a string is made in one piece. After `+`, V8 puts off the copying until nobody checks. */
export const SOLID_BYTES = 2048;
/** The host is asked whenever this much has been reserved. */
const BYTES_PER_CHECK = 1024 * 1024;
const VALUES_PER_CHECK = 1 << 13;
/** About what an empty table takes. */
const BYTES_PER_VALUE = 128;
/** What an array takes for each element at the moment when V8 moves it to a larger one, or boxes its numbers. */
const REGROWTH_BYTES = 24;
const SHORT_LIST = 64;
const MAX_FRAMES = 20_000;
/** Lua's limit is short of 200, and the script itself is one. */
const MAX_BOUNDARIES = 198;

/** What the language needs from the program around it. */
export interface Host {
  /** Asked whenever the fuel is spent. May throw an `Abort`. */
  shouldPause(): boolean;
  /** Whether the script has run for longer than it should, for work that cannot pause. */
  isOverdue(): boolean;
  /** Throws an `Abort` unless the script may hold this much more. */
  checkMemory(extraBytes: number): void;
  usedBytes(): number;
  /** From 0 up to, not including, 1. */
  random(): number;
  elapsedSeconds(): number;
}

/** What the compiler knows of one call in a script's text. */
export interface CallShape {
  /** For each of the first arguments, its value if it is a literal. */
  readonly literals: readonly (string | number | undefined)[];
  readonly ignoresResults: boolean;
}

export enum Stop {
  Returned,
  Yielded,
  Paused,
}

export class Machine {
  fuel: number = FUEL;
  /** The call or operator that was reached last. */
  site: Site = NATIVE_SITE;
  /** The library functions that return no frame unless a metamethod is involved. */
  readonly leaves = new Set<LuaFunction>();
  /** For some library functions, what makes a quicker one that serves a single call in the text. */
  readonly specializers = new Map<LuaFunction, (shape: CallShape) => LuaFunction>();
  readonly identities: Identities = new Identities();
  stringMetatable: LuaTable | undefined = undefined;
  /** The running coroutine, if any. */
  coroutine: Thread | undefined = undefined;
  /** Undoes what a script has changed in the libraries, so that the next does not see it. */
  readonly undo: (() => void)[] = [];
  private main = new Thread();
  private boundaries = 0;
  private ration = FUEL;
  private uncheckedBytes = 0;
  private signal: Stop.Yielded | Stop.Paused | undefined = undefined;

  constructor(readonly host: Host) {}

  get thread(): Thread {
    return this.coroutine ?? this.main;
  }

  /** Starts a script. Returns whether it has ended, and `finish` must follow; if not, `proceed` goes on with it. */
  start(callee: LuaFunction, first?: Value, second?: Value): boolean {
    this.site = NATIVE_SITE;
    let result: Results | Frame;
    try {
      result = first === undefined ? callee() : callee(first, second);
    } catch (thrown) {
      throw toLuaError(thrown, this.site);
    }
    if (isFrame(result)) {
      this.main.push(result, NATIVE_SITE);
      return this.proceed();
    }
    this.main.transfer = result;
    return true;
  }

  proceed(): boolean {
    this.signal = undefined;
    return this.run(this.main) === Stop.Returned;
  }

  /** Forgets the script, however far it got, and gives what it returned. */
  finish(): Results {
    const { transfer, frames } = this.main;
    this.main.transfer = undefined;
    this.site = NATIVE_SITE;
    if (frames.length > 0) this.main = new Thread();
    this.coroutine = undefined;
    this.boundaries = 0;
    this.ration = FUEL;
    while (this.undo.length > 0) this.undo.pop()?.();
    return transfer;
  }

  /** Runs a thread until it stops, or throws the error that ended it. */
  run(thread: Thread): Stop {
    const { frames, sites } = thread;
    let input = thread.transfer;
    let failure: LuaError | undefined;
    while (frames.length > 0) {
      const frame = frames[frames.length - 1];
      let step: IteratorResult<Frame | undefined, Results | Frame>;
      try {
        step = failure ? frame.throw(failure) : frame.next(input);
        failure = undefined;
      } catch (thrown) {
        failure = toLuaError(thrown, this.site);
        thread.pop();
        continue;
      }
      const { done, value } = step;
      if (done && !isFrame(value)) {
        thread.pop();
        input = value;
        continue;
      }
      if (done) {
        frames[frames.length - 1] = value as Frame;
        sites[sites.length - 1] = NATIVE_SITE;
      } else if (value !== undefined) {
        if (frames.length < MAX_FRAMES) thread.push(value, this.site);
        else {
          failure = new LuaError(`${this.site.prefix}stack overflow`);
          continue;
        }
      } else if (this.signal === Stop.Yielded) {
        this.signal = undefined;
        return Stop.Yielded;
      }
      if (--this.fuel < 0) this.refuel();
      if (this.signal === Stop.Paused) return Stop.Paused;
    }
    if (failure) throw failure;
    thread.transfer = input;
    return Stop.Returned;
  }

  /** Hands values to the coroutine's resumer, and returns those that it is next resumed with. */
  *suspend(values: Results): Frame {
    if (!this.coroutine || this.coroutine.boundaries > 0) {
      throw new LuaError('attempt to yield across metamethod/C-call boundary');
    }
    this.coroutine.transfer = values;
    this.signal = Stop.Yielded;
    return yield;
  }

  /** Runs a coroutine until it yields or ends. A pause inside it pauses its resumer too. */
  *resume(coroutine: Thread, values: Results): Generator<undefined, Results, Results> {
    const resumer = this.coroutine;
    this.enterBoundary(NATIVE_SITE);
    if (resumer) resumer.status = 'normal';
    coroutine.status = 'running';
    coroutine.transfer = values;
    this.coroutine = coroutine;
    try {
      while (this.run(coroutine) === Stop.Paused) yield;
      return coroutine.transfer;
    } finally {
      coroutine.status = coroutine.frames.length > 0 ? 'suspended' : 'dead';
      if (resumer) resumer.status = 'running';
      this.coroutine = resumer;
      this.boundaries--;
    }
  }

  /** How a library function or an operator calls a value: with `yield*`. */
  *callBack(
    callee: Value,
    args: readonly Value[],
    from: Site = NATIVE_SITE,
  ): Generator<Frame | undefined, Results, Results> {
    const { site, thread } = this;
    if (--this.fuel < 0) yield;
    this.enterBoundary(from);
    thread.boundaries++;
    this.site = from;
    try {
      const result = this.callable(callee, from)(...args);
      const results = isFrame(result) ? yield result : result;
      this.site = site;
      return results;
    } finally {
      thread.boundaries--;
      this.boundaries--;
    }
  }

  /** What to call in order to call a value. An error waits for the call, as the arguments come first. */
  callable(callee: Value, site: Site): LuaFunction {
    return typeof callee === 'function' ? callee : this.throughMetatable(callee, site);
  }

  metatableOf(value: Value): LuaTable | undefined {
    if (value instanceof LuaTable) return value.metatable;
    return typeof value === 'string' ? this.stringMetatable : undefined;
  }

  /** Accounts for work on this many bytes, and for the memory that they are about to take. */
  reserve(bytes: number): void {
    if (this.uncheckedBytes + bytes < BYTES_PER_CHECK) this.uncheckedBytes += bytes;
    else {
      this.uncheckedBytes = 0;
      this.host.checkMemory(bytes);
    }
    if (bytes >= LARGE_BYTES) this.ration = SCARCE_FUEL;
    this.spend(bytes / BYTES_PER_FUEL);
  }

  /** For a decoder to call with its running count of values, which can take far more memory than their text. */
  reserveValues(count: number): void {
    if (count % VALUES_PER_CHECK === 0)
      this.reserve(VALUES_PER_CHECK * BYTES_PER_VALUE + count * REGROWTH_BYTES);
  }

  /** For values that have just been listed, or are about to be copied. */
  reserveList(values: readonly Value[]): readonly Value[] {
    if (values.length > SHORT_LIST) this.reserve(bytesOfCells(values.length));
    return values;
  }

  /** For a string that V8 may hold in pieces, or Node outside the heap: a long one is copied to where it counts. */
  adopt(text: string): string {
    if (text.length < SOLID_BYTES) return text;
    this.reserve(text.length);
    return [text, ' '].join('').slice(0, -1);
  }

  /** What `pcall` gives for anything that was thrown. Throws on what a script may not catch. */
  caught(thrown: unknown): Value {
    const { value } = toLuaError(thrown, this.site);
    return typeof value === 'string' ? this.adopt(value) : value;
  }

  spend(steps: number): void {
    this.fuel = steps > FUEL || this.fuel < 0 ? -1 : this.fuel - (steps | 0);
  }

  /** The error for an operand that an operator cannot use. */
  misuse(action: string, value: Value, site: Site, operand = 0): LibraryError {
    this.site = site;
    const known = site.operands[operand];
    const kind = `a ${typeName(value)} value`;
    return new LibraryError(
      `attempt to ${action} ${known ? `${known.kind} '${known.name}' (${kind})` : kind}`,
    );
  }

  private throughMetatable(callee: Value, site: Site): LuaFunction {
    return (...args) => {
      const handler = this.metatableOf(callee)?.get('__call');
      if (typeof handler !== 'function') throw this.misuse('call', callee, site);
      return handler(callee, ...args);
    };
  }

  private enterBoundary({ prefix }: Site): void {
    if (this.boundaries >= MAX_BOUNDARIES) throw new LuaError(`${prefix}C stack overflow`);
    this.boundaries++;
  }

  private refuel(): void {
    this.fuel = this.ration;
    if (this.host.shouldPause()) this.signal = Stop.Paused;
  }
}
