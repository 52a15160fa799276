// `setupFiles: ['mayflydb/vitest']`. Vitest runs this before each test file.

import { afterAll, beforeAll, beforeEach, inject, vi } from 'vitest';
import type { MayflyServer } from '../embed/api.js';
import { FAKED, FileServer } from './file-server.js';
import type { PresetOptions } from './options.js';

declare module 'vitest' {
  interface ProvidedContext {
    mayfly?: PresetOptions;
  }
}

const KEPT = Symbol.for('mayflydb.vitest');

interface Worker {
  /** Vitest has no other way to read its config from a test. */
  readonly __vitest_worker__: { readonly config: { readonly isolate: boolean; readonly fakeTimers: object } };
  [KEPT]?: FileServer;
}

const worker = globalThis as unknown as Worker;
const { isolate, fakeTimers } = worker.__vitest_worker__.config;
vi.setConfig({ fakeTimers: { toFake: [...FAKED], ...fakeTimers } });

const fileServer =
  worker[KEPT] ??
  (await FileServer.start({
    scope: globalThis,
    options: inject('mayfly'),
    useFakeTimers: () => vi.useFakeTimers(),
  }));
fileServer.keepTimersFake();

beforeEach(({ onTestFinished }) => {
  onTestFinished(() => fileServer.endTest());
  return fileServer.beginTest();
});

if (isolate) {
  afterAll(() => fileServer.close());
} else {
  // The worker's next file gets the same modules, with their clients and what they set up. So it gets this server too.
  worker[KEPT] = fileServer;
  beforeAll(async () => {
    const loaded = await fileServer.server.snapshot();
    return () => fileServer.rollBack(loaded);
  });
}

/** This test file's server. */
export const server: MayflyServer = fileServer.server;
