// The way in for presets whose every test file is a new process or thread. Compiling the server is half of their cost.

import { keepCompiledCode, storeCompiledCode } from '../platform/process/compiled-code';
import type { FileServer, Runner } from './file-server';

export { FAKED } from './faked';

/** V8's coverage of code from the cache is less exact, and the cache would take the app's modules too. */
export async function startFileServer(runner: Runner, measuresCoverage: boolean): Promise<FileServer> {
  if (!measuresCoverage) keepCompiledCode();
  const { FileServer } = await import('./file-server');
  storeCompiledCode();
  return FileServer.start(runner);
}
