// What the presets share: a server for one test file, which undoes what each test did to it.

import { once } from '../base/once';
import { installedFakes } from '../base/time/fake-timers';
import { variablesFor } from '../embed/address';
import type { MayflyServer, Snapshot } from '../embed/api';
import { clockFor } from '../embed/clocks';
import { restoreSnapshot } from '../embed/data';
import { assemble, start } from '../embed/embedded-server';
import type { Server } from '../server';
import { ClientSockets } from './left-open';
import { type PresetOptions, readOptions } from './options';
import { type Scope, SERVER } from './slot';
import { findStreamEnds, keepStreamEnds } from './stream-readers';

const clientSockets = once(() => new ClientSockets());

export interface Runner {
  /** The global object of the app's code. */
  readonly scope: Scope;
  readonly options?: PresetOptions;
  useFakeTimers(): void;
}

export class FileServer {
  /** Tests that overlap, such as a test and its subtests, are undone together. */
  private runningTests = 0;
  private before: Snapshot | undefined;
  private lastStep: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly server: MayflyServer,
    private readonly core: Server,
    private readonly options: PresetOptions,
    private readonly runner: Runner,
  ) {}

  /** Also tells the app where the server is. */
  static async start(runner: Runner): Promise<FileServer> {
    const { scope } = runner;
    const options = readOptions(runner.options);
    const { clock, rollback: _, ...rest } = options;
    const assembly = assemble({ ...rest, clock: clock === 'fake' ? 'date' : clock }, (it) =>
      clockFor(it, scope),
    );
    const server = await start(assembly);
    clientSockets().welcome(server.port);
    Object.assign(scope.process.env, variablesFor(server));
    scope[SERVER] = server;
    return new FileServer(server, assembly.core, options, runner);
  }

  get isIdle(): boolean {
    return this.runningTests === 0;
  }

  /** Turns the fake timers on, if the clock needs them and a test has not left them on. */
  keepTimersFake(): void {
    if (this.options.clock === 'fake' && !installedFakes(this.runner.scope)) this.runner.useFakeTimers();
  }

  beginTest(): Promise<void> {
    if (this.runningTests++ > 0) return this.inTurn(async () => {});
    return this.inTurn(async () => {
      this.keepTimersFake();
      if (this.options.rollback === false) await this.server.whenQuiet();
      else this.before = await this.server.snapshot();
    });
  }

  endTest(): Promise<void> {
    if (--this.runningTests > 0) return Promise.resolve();
    return this.inTurn(() => (this.before ? this.rollBack(this.before) : this.server.faults.clear()));
  }

  async rollBack(snapshot: Snapshot): Promise<void> {
    const { server, core } = this;
    await server.faults.clear();
    await server.whenQuiet();
    const streamEnds = await findStreamEnds(core);
    this.keepTimersFake();
    if (this.options.clock === 'fake' && server.clock.now !== snapshot.now)
      await server.clock.set(snapshot.now);
    await restoreSnapshot(core, snapshot);
    await keepStreamEnds(core, streamEnds);
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await this.server.whenQuiet();
      clientSockets().abandon(this.server.port);
      await this.server.close();
    });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.lastStep.then(step);
    this.lastStep = done.catch(() => {});
    return done;
  }
}
