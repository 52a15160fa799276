// `testEnvironment: 'mayflydb/jest'`. An environment lives outside the test's sandbox, so a worker loads the server
// once for all of its files, and it outlasts every hook of theirs.

import { TestEnvironment } from 'jest-environment-node';
import { variablesFor } from '../embed/address';
import { FileServer } from './file-server';
import type { PresetOptions } from './options';
import type { Scope } from './slot';

type Parameters = ConstructorParameters<typeof TestEnvironment>;

/** Jest gives this to each module that it loads in a sandbox. */
declare const jest: unknown;
if (typeof jest !== 'undefined') {
  throw new Error("mayflydb/jest is an environment: put testEnvironment: 'mayflydb/jest' in Jest's config");
}

/** Redis clients hang when these are faked. */
const KEPT_REAL = ['nextTick', 'queueMicrotask', 'setImmediate', 'clearImmediate'] as const;

export default class MayflyEnvironment extends TestEnvironment {
  readonly #options: PresetOptions | undefined;
  readonly #running = new Set<unknown>();
  #fileServer: FileServer | undefined;
  #replaced: [name: string, value: string | undefined][] = [];

  constructor({ globalConfig, projectConfig }: Parameters[0], context: Parameters[1]) {
    const fakeTimers = { doNotFake: [...KEPT_REAL], ...projectConfig.fakeTimers };
    super({ globalConfig, projectConfig: { ...projectConfig, fakeTimers } }, context);
    this.#options = projectConfig.testEnvironmentOptions.mayfly as PresetOptions | undefined;
  }

  override async setup(): Promise<void> {
    await super.setup();
    this.#fileServer = await FileServer.start({
      scope: this.global as unknown as Scope,
      options: this.#options,
      useFakeTimers: () => this.fakeTimersModern?.useFakeTimers(),
    });
    // The processes that a test starts inherit these, and not the sandbox's.
    const variables = variablesFor(this.#fileServer.server);
    this.#replaced = Object.keys(variables).map((name) => [name, process.env[name]]);
    Object.assign(process.env, variables);
  }

  async handleTestEvent({ name, test }: { readonly name: string; readonly test?: unknown }): Promise<void> {
    if (name === 'setup') this.#fileServer?.keepTimersFake();
    if (name === 'test_started') {
      this.#running.add(test);
      await this.#fileServer?.beginTest();
    }
    if (name === 'test_done' && this.#running.delete(test)) await this.#fileServer?.endTest();
  }

  /** With this, `mayflydb/jest` gives a test its server. */
  override exportConditions(): string[] {
    return [...super.exportConditions(), 'mayflydb-sandbox'];
  }

  override async teardown(): Promise<void> {
    for (const [name, value] of this.#replaced) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
    await this.#fileServer?.close();
    await super.teardown();
  }
}
