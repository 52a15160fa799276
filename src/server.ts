import { SILENT_LOG } from './base/log';
import { Random } from './base/random';
import { SystemClock } from './base/time/clock';
import { REGISTRY } from './commands';
import { Engine, type Environment } from './engine/engine';
import type { Service, ServiceClass } from './engine/service';
import { Config } from './engine/settings/config';
import { AccessControl } from './features/acl/access-control';
import { ClusterMode } from './features/cluster/cluster-mode';
import { ExpiryStream } from './features/expiry-stream/expiry-stream';
import { Compaction } from './features/memory/compaction';
import { MemoryLimit } from './features/memory/limit';
import { MemoryShortage } from './features/memory/shortage';
import { Migrations } from './features/migration/migrations';
import { Metrics } from './features/monitoring/metrics';
import { SlowWork } from './features/monitoring/slow-work';
import { Persistence } from './features/persistence/persistence';
import { Replication } from './features/replication/replication';
import { ScriptCache } from './features/scripting/cache';
import { FunctionLibraries } from './features/scripting/libraries';
import { Limits } from './platform/network/limits';
import { Listeners } from './platform/network/listeners';

/** The services that every server has, in the order that they start. All exist before the first starts. */
const SERVICES: readonly ServiceClass<object>[] = [
  ExpiryStream,
  Metrics,
  SlowWork,
  MemoryLimit,
  MemoryShortage,
  Compaction,
  ScriptCache,
  FunctionLibraries,
  AccessControl,
  ClusterMode,
  Limits,
  Listeners,
  Migrations,
  Persistence,
  Replication,
];

/** An engine with its services and sockets. */
export class Server {
  readonly engine: Engine;
  private closing: Promise<void> | undefined;

  constructor({
    config = new Config(),
    clock = new SystemClock(),
    random = new Random(),
    log = SILENT_LOG,
  }: Partial<Environment> = {}) {
    this.engine = new Engine(REGISTRY, { config, clock, random, log });
    this.engine.hooks.shutdown.add(() => clock.soon(() => this.close()));
  }

  get listeners(): Listeners {
    return this.engine.service(Listeners);
  }

  /** Rejects with a `StartupError` for what the operator can mend, and leaves nothing running. */
  async start(): Promise<void> {
    try {
      const services = SERVICES.map((type): Service => this.engine.service(type));
      for (const service of services) await service.start?.();
    } catch (error) {
      await this.close();
      throw error;
    }
    this.engine.log.info('Ready to accept connections');
  }

  close(): Promise<void> {
    this.closing ??= this.engine.stop();
    return this.closing;
  }
}
