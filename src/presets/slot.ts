// A test file's code may run in a sandbox, with its own copy of every module. So its server is kept on its global object.

import type { MayflyServer } from '../embed/api';

export const SERVER: unique symbol = Symbol.for('mayflydb.server');

export interface Scope {
  readonly Date: DateConstructor;
  readonly process: { readonly env: NodeJS.ProcessEnv };
  [SERVER]?: MayflyServer;
}

export function presetServer(): MayflyServer | undefined {
  return (globalThis as Scope)[SERVER];
}
