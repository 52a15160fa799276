// `node --import mayflydb/node-test --test`. Each test file is a process, which loads this first.

import { AsyncResource } from 'node:async_hooks';
import { createRequire } from 'node:module';
import { after, afterEach, beforeEach, type TestContext } from 'node:test';
import { isMainThread } from 'node:worker_threads';
import type { MayflyServer } from '../embed/api.js';

const require = createRequire(import.meta.url);
/** An `import` of CommonJS would have it scanned for its exports. */
const { FAKED, startFileServer } = require('./load.js') as typeof import('./load.js');

/** The threads and processes that a test starts inherit `--import`, but are to use the test's server. */
const isTestFile = isMainThread && !process.env.MAYFLY_TEST_FILE;

/** Node's own mock timers do not tell which is next, so the clock cannot stop at each. */
function useFakeTimers(): void {
  try {
    require.resolve('@sinonjs/fake-timers');
  } catch {
    throw new Error('The fake clock needs one more package: npm install --save-dev @sinonjs/fake-timers');
  }
  require('@sinonjs/fake-timers').install({
    now: Date.now(),
    toFake: [...FAKED],
    shouldClearNativeTimers: true,
  });
}

async function serveFile(): Promise<MayflyServer> {
  const fileServer = await startFileServer(
    { scope: globalThis, useFakeTimers },
    !!process.env.NODE_V8_COVERAGE,
  );
  process.env.MAYFLY_TEST_FILE = String(process.pid);
  fileServer.keepTimersFake();
  const endings = new WeakMap<object, () => Promise<void>>();
  let [hasBegun, isOver] = [false, false];

  // A file that awaits its tests one by one is "over" after the first, so the next gets a moment to begin.
  const closeIfOver = async (): Promise<void> => {
    await fileServer.server.whenQuiet();
    if (isOver && fileServer.isIdle) await fileServer.close();
  };
  const endFile = (): void => {
    isOver = true;
    void closeIfOver();
  };
  // Hooks run in the order that they were added, and ours must come after those of the file and of the test.
  const addLastAfter = AsyncResource.bind(() => after(endFile));
  after(() => hasBegun || endFile());

  beforeEach((context) => {
    if (!hasBegun) addLastAfter();
    hasBegun = true;
    let ending: Promise<void> | undefined;
    const end = (): Promise<void> => {
      ending ??= fileServer.endTest().then(() => void (isOver && closeIfOver()));
      return ending;
    };
    endings.set(context, end);
    // A test that skips itself runs no `afterEach`.
    context.signal.addEventListener('abort', () => end().catch(() => {}));
    return fileServer.beginTest();
  });
  afterEach((context) => (context as TestContext).after(endings.get(context)));
  return fileServer.server;
}

/** This test file's server. */
export const server = (isTestFile ? await serveFile() : undefined) as MayflyServer;
