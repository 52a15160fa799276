import Module from 'node:module';
import { join } from 'node:path';

/**
 * Has Node, from 22.8 on, store the compiled code as it exits, which spares later starts a third of their time.
 * Not in the default folder, where any local user could plant code: whoever can write here can change Mayfly anyway.
 */
export function keepCompiledCode(): void {
  const { enableCompileCache } = Module as { enableCompileCache?: (folder: string) => void };
  enableCompileCache?.(join(__dirname, '../node_modules/.cache/mayflydb'));
}

/** For a process that may be killed before it can exit. */
export function storeCompiledCode(): void {
  (Module as { flushCompileCache?: () => void }).flushCompileCache?.();
}
