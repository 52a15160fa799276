import { SILENT_LOG } from './base/log';
import { Random } from './base/random';
import { SystemClock } from './base/time/clock';
import { Engine, type Environment } from './engine/engine';
import type { SettingValuesOf } from './engine/module';
import { Catalog } from './engine/modules/catalog';
import type { ListedModule } from './engine/modules/declaration';
import { Modules } from './engine/modules/modules';
import { Config } from './engine/settings/config';
import { acl } from './features/acl';
import { clientList } from './features/client-list';
import { clock } from './features/clock';
import type { TimeTravel } from './features/clock/time-travel';
import { cluster } from './features/cluster';
import { clusterControl } from './features/cluster/control';
import type { Control } from './features/cluster/control/control';
import { routing } from './features/cluster/routing';
import { slotMigration } from './features/cluster/slot-migration';
import { slotStats } from './features/cluster/slot-stats';
import { commandTable } from './features/command-table';
import { config } from './features/config';
import { connection } from './features/connection';
import { databases } from './features/databases';
import { deadlines } from './features/deadlines';
import { debug } from './features/debug';
import { expiryStream } from './features/expiry-stream';
import { hotKeys } from './features/hotkeys';
import { importMode } from './features/import-mode';
import { keys } from './features/keys';
import { memory } from './features/memory';
import { migration } from './features/migration';
import { monitoring } from './features/monitoring';
import { notifications } from './features/notifications';
import { persistence } from './features/persistence';
import { backup } from './features/persistence/backup';
import type { Persistence } from './features/persistence/persistence';
import { pubsub } from './features/pubsub';
import { removals } from './features/removals';
import { replication } from './features/replication';
import { scripting } from './features/scripting';
import { search } from './features/search';
import { server } from './features/server';
import { shutdown } from './features/shutdown';
import type { Shutdown } from './features/shutdown/shutdown';
import { sort } from './features/sort';
import { tracking } from './features/tracking';
import { transactions } from './features/transactions';
import { network } from './platform/network';
import type { Network } from './platform/network/network';
import { hostProcess } from './platform/process';
import { arrays } from './types/array';
import { bitmaps } from './types/bitmap';
import { geo } from './types/geo';
import { hashes } from './types/hash';
import { hyperLogLogs } from './types/hyperloglog';
import { json } from './types/json';
import { lists } from './types/list';
import { probabilistic } from './types/probabilistic';
import { sets } from './types/set';
import { streams } from './types/stream';
import { strings } from './types/string';
import { timeSeries } from './types/time-series';
import { vectorSets } from './types/vector-set';
import { sortedSets } from './types/zset';

/** Every type and feature. A module comes after those that it uses; they start in this order, and stop in reverse. */
export const MODULES = [
  strings,
  hashes,
  lists,
  sets,
  sortedSets,
  streams,
  arrays,
  bitmaps,
  hyperLogLogs,
  geo,
  probabilistic,
  json,
  vectorSets,

  server,
  hostProcess,
  clientList,
  monitoring,
  transactions,
  pubsub,
  notifications.using({ pubsub }),
  acl.using({ pubsub, clientList }),
  tracking.using({ acl }),
  // Before the data is loaded, so that clients are told LOADING meanwhile.
  network.using({ acl, monitoring }),
  cluster,
  routing.using({ cluster, transactions }),
  timeSeries.using({ acl, cluster }),
  expiryStream.using({ cluster }),
  persistence.using({ transactions }),
  backup.using({ persistence }),
  memory.using({ persistence, monitoring, pubsub }),
  scripting.using({ acl, cluster, memory }),
  replication.using({ persistence, network, cluster }),
  clusterControl.using({ cluster, routing, network, persistence, pubsub, replication }),
  slotMigration.using({ routing, acl, network, replication }),
  slotStats.using({ cluster, routing, pubsub, replication, transactions }),
  shutdown.using({ persistence, replication, scripting }),
  migration.using({ acl, network, cluster, transactions }),
  keys.using({ cluster }),
  sort.using({ acl, cluster }),
  search.using({ acl, cluster }),
  databases.using({ cluster, persistence }),
  connection.using({ acl, clientList, cluster, replication }),
  commandTable.using({ acl }),
  removals.using({ acl }),
  deadlines.using({ acl }),
  config.using({ acl, network }),
  hotKeys.using({ cluster }),
  importMode,
  debug,
  clock.using({ network }),
] as const satisfies readonly ListedModule[];

export const CATALOG: Catalog = new Catalog(MODULES);

/** The type of every setting, under the name that redis.conf gives it. */
export type SettingValues = SettingValuesOf<typeof MODULES>;
export type ServerConfig = Config<SettingValues>;

/** With the mark that Redis's log gives a notice: Testcontainers for Go waits for that too. */
export const READY_LINE = '* Ready to accept connections';

export function createConfig(): ServerConfig {
  return new Config(CATALOG.settings);
}

/** An engine with its modules, and the parts of them that a program or the command line drives. */
export class Server {
  readonly engine: Engine;
  readonly modules: Modules;
  readonly network: Network;
  readonly persistence: Persistence;
  readonly shutdown: Shutdown;
  readonly timeTravel: TimeTravel;
  /** In cluster mode. */
  readonly clusterControl: Control | undefined;
  private closing: Promise<void> | undefined;

  /** The config must have the catalog's settings. */
  constructor(environment: Partial<Environment> = {}, catalog: Catalog = CATALOG) {
    this.modules = new Modules(catalog);
    this.engine = new Engine(this.modules, {
      config: environment.config ?? new Config(catalog.settings),
      clock: environment.clock ?? new SystemClock(),
      random: environment.random ?? new Random(),
      log: environment.log ?? SILENT_LOG,
    });
    this.network = this.modules.stateOf(network);
    this.persistence = this.modules.stateOf(persistence);
    this.shutdown = this.modules.stateOf(shutdown);
    this.timeTravel = this.modules.stateOf(clock);
    this.clusterControl = this.modules.stateOf(clusterControl);
    this.engine.hooks.shutdown.add(() => this.engine.clock.soon(() => this.close()));
  }

  get isClosed(): boolean {
    return this.closing !== undefined;
  }

  /** Rejects with a `StartupError` for what the operator can mend, and leaves nothing running. */
  async start(): Promise<void> {
    try {
      await this.modules.start();
    } catch (error) {
      await this.close();
      throw error;
    }
    this.engine.log.info(READY_LINE);
  }

  close(): Promise<void> {
    this.closing ??= this.engine.stop();
    return this.closing;
  }
}
