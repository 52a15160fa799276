import { SILENT_LOG } from './base/log';
import { Random } from './base/random';
import { SystemClock } from './base/time/clock';
import { REGISTRY } from './commands';
import { Config } from './config/config';
import { AccessControl } from './engine/acl/access-control';
import { ClusterMode } from './engine/cluster/cluster-mode';
import { Engine, type Environment } from './engine/engine';
import { ExpiryStream } from './engine/expiry-stream/expiry-stream';
import { Compaction } from './engine/memory/compaction';
import { MemoryLimit } from './engine/memory/limit';
import { MemoryShortage } from './engine/memory/shortage';
import { Metrics } from './engine/monitoring/metrics';
import { SlowWork } from './engine/monitoring/slow-work';
import type { Service, ServiceClass } from './engine/service';
import { Limits } from './net/limits';
import { Listeners } from './net/listeners';
import { Migrations } from './persistence/migrations';
import { Persistence } from './persistence/persistence';
import { Replication } from './replication/replication';
import { ScriptCache } from './scripting/cache';
import { FunctionLibraries } from './scripting/libraries';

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
