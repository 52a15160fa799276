export type { Log } from './base/log';
export { MAYFLY_VERSION } from './base/version';
export type {
  CommandEvent,
  CommandMatcher,
  Failure,
  Faults,
  MayflyServer,
  ServerClock,
  Snapshot,
} from './embed/api';
export { startServer } from './embed/embedded-server';
export type { ServerOptions, Settings } from './embed/options';
