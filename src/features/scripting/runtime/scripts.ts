import type { Lazy } from '../../../engine/modules/lazy';
import type { Host, Offers } from '../host';
import { busyError } from '../script';
import { ScriptCache } from './cache';
import { FunctionLibraries } from './libraries';
import { ScriptRunner } from './runner';

/** One server's scripts and functions, and the Lua that runs them. */
export class Scripts {
  readonly runner: ScriptRunner;
  readonly cache: ScriptCache;
  readonly libraries: FunctionLibraries;

  constructor(engine: Host, offers: Offers) {
    this.runner = new ScriptRunner(engine, offers);
    this.cache = new ScriptCache(this.runner);
    this.libraries = new FunctionLibraries(this.runner);
  }

  assertIdle(): void {
    if (this.runner.running) throw busyError(this.runner.running.script);
  }
}

/** The module's state. Until it is loaded, there is no script and no function. */
export type Scripting = Lazy<Scripts>;
