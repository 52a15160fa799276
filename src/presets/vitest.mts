// `setupFiles: ['mayflydb/vitest']`. Vitest runs this before each test file.

import { createRequire } from 'node:module';
import { afterAll, beforeAll, beforeEach, inject, vi } from 'vitest';
import type { MayflyServer } from '../embed/api.js';
import type { FileServer } from './file-server.js';
import type { PresetOptions } from './options.js';

declare module 'vitest' {
  interface ProvidedContext {
    mayfly?: PresetOptions;
  }
}

const require = createRequire(import.meta.url);
/** An `import` of CommonJS would have it scanned for its exports. */
const { FAKED, startFileServer } = require('./load.js') as typeof import('./load.js');

const KEPT = Symbol.for('mayflydb.vitest');

interface Worker {
  /** Vitest has no other way to read its config from a test. */
  readonly __vitest_worker__: {
    readonly config: { isolate: boolean; pool: string; fakeTimers: object; coverage?: { enabled: boolean } };
    readonly ctx: { readonly files: readonly unknown[] };
  };
  [KEPT]?: FileServer;
}

const worker = globalThis as unknown as Worker;
const { config, ctx } = worker.__vitest_worker__;
const { fakeTimers, coverage } = config;
/** A VM pool makes a context for each batch of files, whatever the config says. */
const isIsolated = config.isolate || (config.pool.startsWith('vm') && ctx.files.length === 1);

async function serveFile(): Promise<FileServer> {
  vi.setConfig({ fakeTimers: { toFake: [...FAKED], ...fakeTimers } });
  const runner = { scope: globalThis, options: inject('mayfly'), useFakeTimers: () => vi.useFakeTimers() };
  // Without isolation a worker's files get the same modules, with their clients, and so must get the same server.
  worker[KEPT] ??= await startFileServer(runner, coverage?.enabled === true);
  const fileServer = worker[KEPT];
  fileServer.keepTimersFake();

  beforeEach(({ onTestFinished }) => {
    onTestFinished(() => fileServer.endTest());
    return fileServer.beginTest();
  });
  if (isIsolated) {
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
const served = isIsolated ? worker[KEPT] : undefined;

/** This test file's server. */
export const server: MayflyServer = (served ?? (await serveFile())).server;
