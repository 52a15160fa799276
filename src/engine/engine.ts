import { BlockPool } from '../base/bytes/block-pool';
import { Hook } from '../base/hook';
import type { Log } from '../base/log';
import type { Random } from '../base/random';
import type { Clock, Timer } from '../base/time/clock';
import { KeyspaceStats } from '../store/context';
import { Storage } from '../store/entries/storage';
import { ExpiryCycle } from '../store/expiry/expiry-cycle';
import { Keyspace } from '../store/keyspace';
import { Blocking } from './blocking/blocking';
import { Client, type ClientKind, Hold } from './client';
import { HeapAllowance } from './clients/heap-allowance';
import type { Link } from './clients/link';
import { Outbox } from './clients/outbox';
import type { Registry } from './commands/registry';
import { Backlog } from './dispatch/backlog';
import { Dispatcher } from './dispatch/dispatcher';
import { Pause } from './dispatch/pause';
import { Pipeline } from './dispatch/pipeline';
import { Stats } from './dispatch/stats';
import { Suspension } from './dispatch/suspension';
import { Effects } from './effects/effects';
import { mendInterruption } from './effects/interruptions';
import type { Contributions, Modules } from './modules/modules';
import { TypeTable } from './modules/type-table';
import type { Config } from './settings/config';

const SHED_INTERVAL_MS = 5000;
const RUN_ID_BYTES = 20;

/** All that a server takes from the outside world. */
export interface Environment {
  readonly config: Config;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Log;
}

class EngineHooks {
  readonly connected = new Hook<[client: Client]>();
  /** The client is going back to how it connected: on RESET, and before it closes. */
  readonly reset = new Hook<[client: Client]>();
  readonly closed = new Hook<[client: Client]>();
  /** The server has done what one event asked of it. */
  readonly turnEnded = new Hook();
  /** A command or signal has ended the server's life, and all that had to be saved is. */
  readonly shutdown = new Hook();
}

/** What every server has, whatever its modules. Each of them is typed to see only the parts that it uses. */
export class Engine implements Environment {
  readonly config: Config;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Log;
  readonly hooks: EngineHooks = new EngineHooks();
  readonly blocks: BlockPool = new BlockPool();
  readonly allowance: HeapAllowance = new HeapAllowance();
  /** The clients that have a link, by id. */
  readonly clients = new Map<number, Client>();
  readonly registry: Registry;
  readonly modules: Contributions;
  readonly types: TypeTable;
  readonly keyspace: Keyspace;
  readonly expiryCycle: ExpiryCycle;
  readonly outbox: Outbox;
  readonly effects: Effects;
  readonly dispatcher: Dispatcher;
  readonly pipeline: Pipeline;
  readonly blocking: Blocking;
  readonly suspension: Suspension;
  readonly pause: Pause;
  readonly backlog: Backlog = new Backlog(this);
  readonly startedAt: number;

  stats: Stats;
  private readonly running: Modules;
  private readonly shedding: Timer;
  private lastClientId = 0;
  private drawnRunId: string | undefined = undefined;

  /** Creates the modules too. */
  constructor(modules: Modules, { config, clock, random, log }: Environment) {
    const { catalog } = modules;
    for (const { configure } of catalog.modules) configure?.(config as Config<never>);
    this.registry = catalog.registry;
    this.modules = this.running = modules;
    this.config = config;
    this.clock = clock;
    this.random = random;
    this.log = log;
    this.startedAt = clock.now();

    this.stats = new Stats(this.registry.size);
    this.types = new TypeTable(catalog.types);
    this.keyspace = new Keyspace(
      new Storage(config.live(catalog.limitNames), clock, random),
      this.types,
      clock,
      config.get('databases'),
    );
    this.expiryCycle = new ExpiryCycle(this.keyspace, clock, (work) => this.turn(work));
    this.outbox = new Outbox(clock);
    this.effects = new Effects(this.blocks, this.keyspace.hooks, config);
    this.suspension = new Suspension(this.keyspace, this.effects);
    this.dispatcher = new Dispatcher(this);
    this.pipeline = new Pipeline(this);
    this.blocking = new Blocking(this);
    this.pause = new Pause(this);
    this.dispatcher.interrupted.add(mendInterruption);
    this.shedding = clock.every(SHED_INTERVAL_MS, () => this.blocks.shed());

    this.keyspace.hooks.swept.add(() => {
      if (this.dispatcher.depth <= 1) this.effects.endUnit();
    });
    modules.create(this);
  }

  get runId(): string {
    this.drawnRunId ??= this.random.secret(RUN_ID_BYTES).toString('hex');
    return this.drawnRunId;
  }

  /** A client with no link runs commands for the server itself, and its owner empties its `reply`. */
  openClient(kind: ClientKind, link?: Link): Client {
    const client = new Client(this, this.running.states, ++this.lastClientId, kind, link);
    if (link) {
      this.clients.set(client.id, client);
      this.hooks.connected.emit(client);
    }
    return client;
  }

  resetClient(client: Client): void {
    client.db = this.keyspace.database(0);
    client.reply.protocol = 2;
    client.name = '';
    client.mutedReplies = 0;
    client.touchesKeys = true;
    client.isEvictable = true;
    this.hooks.reset.emit(client);
  }

  /** For the link to call when it has ended. */
  closeClient(client: Client): void {
    if (client.isClosed) return;
    if (client === this.suspension.client) return this.turn(() => this.closeClient(client));
    client.isClosed = true;
    client.hold(Hold.Closing);
    this.blocking.release(client);
    this.resetClient(client);
    this.clients.delete(client.id);
    this.hooks.closed.emit(client);
  }

  /** Lets every command that a guard put off be tried again. */
  resumePostponed(): void {
    for (const client of this.clients.values()) client.proceed(Hold.Postponed);
  }

  /** Work that touches data from a timer or an I/O callback goes through here, outside any command. */
  turn(work: () => void): void {
    if (this.suspension.client) return this.suspension.deferTurn(work);
    this.keyspace.tick();
    try {
      work();
    } finally {
      this.endTurn();
    }
  }

  /** Goes on with the command that is suspended. `work` writes its reply, or suspends it again. */
  resume(work: () => void): void {
    const { suspension, dispatcher } = this;
    const client = suspension.client as Client;
    dispatcher.current = client;
    this.keyspace.access.enabled = client.touchesKeys;
    suspension.proceed(work);
    dispatcher.current = undefined;
    if (suspension.client) return;
    client.proceed(Hold.Suspended);
    this.endTurn();
    this.outbox.flush(client);
    for (const turn of suspension.takeDeferredTurns()) this.turn(turn);
  }

  endTurn(): void {
    if (this.suspension.client) return;
    this.effects.endUnit();
    if (this.blocking.hasReadyKeys) this.blocking.serveReadyKeys();
    this.expiryCycle.aim();
    if (this.hooks.turnEnded.active) this.hooks.turnEnded.emit();
  }

  resetStats(): void {
    this.stats = new Stats(this.registry.size);
    this.keyspace.stats = new KeyspaceStats();
    this.running.resetStats();
  }

  async stop(): Promise<void> {
    this.expiryCycle.stop();
    this.shedding.cancel();
    this.outbox.flushAll();
    for (const client of this.clients.values()) client.link?.destroy();
    this.pause.stop();
    await this.running.stop();
    this.outbox.stop();
    this.keyspace.storage.reclaimer.stop();
  }
}
