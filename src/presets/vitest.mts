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

async function serveFile(): Promise<FileServer> {
  vi.setConfig({ fakeTimers: { toFake: [...FAKED], ...fakeTimers } });
  const runner = { scope: globalThis, options: inject('mayfly'), useFakeTimers: () => vi.useFakeTimers() };
  // Without isolation a worker's files get the same modules, with their clients, and so must get the same server.
  worker[KEPT] ??= await FileServer.start(runner);
  const fileServer = worker[KEPT];
  fileServer.keepTimersFake();

  beforeEach(({ onTestFinished }) => {
    onTestFinished(() => fileServer.endTest());
    return fileServer.beginTest();
  });
  if (isolate) {
    afterAll(() => fileServer.close());
  } else {
    beforeAll(async () => {
      const loaded = await fileServer.server.snapshot();
      return () => fileServer.rollBack(loaded);
    });
  }
  return fileServer;
}

/** After `vi.resetModules()`, an import runs this module again. */
const served = isolate ? worker[KEPT] : undefined;

/** This test file's server. */
export const server: MayflyServer = (served ?? (await serveFile())).server;
