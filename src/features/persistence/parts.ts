import type { Host } from './host';
import type { Loading } from './loading';
import type { Locks } from './locks/locks';
import type { Snapshots } from './snapshots';

/** What the snapshot file and the log both work with. */
export interface Parts {
  readonly engine: Host;
  readonly snapshots: Snapshots;
  readonly loading: Loading;
  readonly locks: Locks;
}
