export type { Log } from './base/log';
export { MAYFLY_VERSION } from './base/version';
export type {
  Argument,
  CommandEvent,
  CommandMatcher,
  Deadline,
  DeadlineOptions,
  Failure,
  Faults,
  MayflyServer,
  QuietOptions,
  Removal,
  ReplyOf,
  ServerClock,
  Snapshot,
} from './embed/api';
export { startCluster } from './embed/cluster';
export type { ClusterOptions, MayflyCluster, MayflyNode, SlotMove, SlotOrKey } from './embed/cluster/api';
export { startServer } from './embed/embedded-server';
export type { ServerOptions, Settings } from './embed/options';
export type { PresetOptions } from './presets/options';
