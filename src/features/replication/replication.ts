import { ReplyError, StartupError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import type { Fields } from '../../engine/modules/declaration';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { ExpiryHold } from '../../store/expiry/expiry';
import type { Address } from '../offers/network';
import type { Abilities, RoleOffer, StreamOffer } from '../offers/replication';
import { DurabilityWaits } from './durability-waits';
import { Failover } from './failover';
import { ReleaseAbilities } from './foreign/abilities';
import { Release } from './foreign/release';
import { History } from './history';
import type { Host, Offers } from './host';
import { LocalDeadlines } from './local-deadlines';
import { ID_PATTERN, PING } from './protocol';
import {
  redirecting,
  redirectionTo,
  refuseAsReadOnly,
  refuseForLackOfReplicas,
  refusingStaleReads,
} from './refusals';
import { type Position, Replicas, SyncCounts } from './replicas';
import { streamDatabaseOf, Upstream } from './upstream';
import { ReplicaWaits } from './waits';

const TICK_MS = 1000;
const GUARD_SETTINGS = [
  'replica-read-only',
  'replica-serve-stale-data',
  'min-replicas-to-write',
  'min-replicas-max-lag',
] as const;

const DEMOTED = new ReplyError(
  'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)',
);

/** The server's role, and what follows from it. A server that never replicates has no timer, guard or backlog. */
export class Replication implements RoleOffer, StreamOffer {
  readonly history: History;
  readonly replicas: Replicas;
  readonly waits: ReplicaWaits;
  readonly durabilityWaits: DurabilityWaits;
  readonly failover: Failover;
  /** Set while this server is a replica. */
  upstream: Upstream | undefined = undefined;
  /** Whether it became a replica with no keys, and has not synced since. Promoting it would empty all the others. */
  private isBlank = false;
  private readonly localDeadlines: LocalDeadlines;
  private isStreamHeld = false;
  private isStarted = false;
  private ticker: Timer | undefined = undefined;
  private ticks = 0;
  private ticksAlone = 0;
  private readonly refuseStaleReads: Guard = refusingStaleReads(() => this.upstream?.state !== 'connected');
  private readonly redirect: Guard = redirecting(() =>
    this.failover.isUnderWay ? undefined : this.upstream?.address,
  );

  constructor(
    readonly engine: Host,
    readonly offers: Offers,
  ) {
    this.history = new History(engine.random);
    this.replicas = new Replicas(engine, offers, this.history);
    this.waits = new ReplicaWaits(engine, this);
    this.durabilityWaits = new DurabilityWaits(engine, offers.persistence.log, this.waits);
    this.replicas.changed.add(this.durabilityWaits.review);
    this.failover = new Failover(engine, this);
    this.localDeadlines = new LocalDeadlines(engine.keyspace);
    this.replicas.changed.add(() => this.listGuards());

    offers.persistence.loading.installed.add((aux) => this.dataReplaced(aux));
    engine.effects.replicas.broken.add(() => this.startOver('a write could not be passed on'));
    // Before the data is loaded, so that a replica keeps what came due while it was down.
    engine.keyspace.expiry.hold(ExpiryHold.Replica, engine.config.get('replicaof') !== '');
  }

  get isReplica(): boolean {
    return this.upstream !== undefined;
  }

  get offset(): number {
    return this.history.offset;
  }

  get isFollowing(): boolean {
    return this.upstream?.state === 'connected';
  }

  get silenceMs(): number {
    return this.upstream?.silenceMs ?? Infinity;
  }

  get pingPeriodMs(): number {
    return this.engine.config.get('repl-ping-replica-period') * TICK_MS;
  }

  get timeoutMs(): number {
    return this.engine.config.get('repl-timeout') * 1000;
  }

  get replicaCount(): number {
    return this.replicas.size;
  }

  get isSecure(): boolean {
    return this.engine.config.get('tls-replication');
  }

  /** A failover needs the offset to stand still. */
  get isStreamStill(): boolean {
    return this.isStreamHeld || this.failover.isUnderWay;
  }

  /** How many replicas have been heard from lately. As in Redis, one that is loading its snapshot counts. */
  get goodReplicas(): number {
    const maxLag = this.engine.config.get('min-replicas-max-lag');
    return this.replicas.all.filter(({ state, lagSeconds }) => state === 'online' && lagSeconds <= maxLag)
      .length;
  }

  /** What Sentinel is told. It never promotes a replica with 0. */
  get priority(): number {
    return this.isBlank ? 0 : this.engine.config.get('replica-priority');
  }

  get needsReplicas(): boolean {
    const { config } = this.engine;
    return config.get('min-replicas-to-write') > 0 && config.get('min-replicas-max-lag') > 0;
  }

  start(): void {
    const { engine } = this;
    const { config } = engine;
    const [host, port] = config.get('replicaof').split(' ');
    if (host && this.offers.cluster.isEnabled)
      throw new StartupError('replicaof is not allowed in cluster mode');
    this.isStarted = true;

    if (host) this.follow({ host, port: Number(port) });
    for (const name of GUARD_SETTINGS) config.watch(name, () => this.listGuards());
    config.watch('replica-read-only', () => this.trackLocalDeadlines());
  }

  laggingReplicas(): string[] {
    return this.replicas.lagging.map(({ host, port }) => `${host}:${port}`);
  }

  requestReports(): void {
    // A replica may add nothing to the stream that it passes on.
    if (!this.isReplica) this.waits.requestReports();
  }

  reconnectNow(): void {
    if (this.upstream?.state === 'connect') this.upstream.connect();
  }

  abilitiesOf(version: string, modules: readonly string[]): Abilities {
    return new ReleaseAbilities(new Release('Redis', version, false, modules));
  }

  holdStream(isOn: boolean): void {
    this.isStreamHeld = isOn;
  }

  /** Becomes a replica, or changes primary. See `Upstream` for `onHandOver`. */
  follow(address: Address, onHandOver?: (isAccepted: boolean) => void): void {
    const { engine, history } = this;
    if (!this.isReplica && engine.effects.replicas.isOpen) {
      // A transaction may have written before it came to this.
      engine.effects.replicas.sendUnit();
      history.databaseId = engine.effects.replicas.databaseId;
    }
    if (!this.isReplica) {
      this.dismissBlockedClients(address);
      this.isBlank = !history.backlog && engine.keyspace.databases.every(({ table }) => table.size === 0);
    }
    this.upstream?.stop();
    this.upstream = new Upstream(engine, this.offers, address, history, this.replicas, onHandOver);
    // A cluster's node has its primary in nodes.conf, and would not start with this in its config file.
    if (!this.offers.cluster.isEnabled) engine.config.set('replicaof', `${address.host} ${address.port}`);
    engine.log.info(`Now a replica of ${address.host}:${address.port}`);
    this.applyRole();
  }

  /** Becomes a primary, with the data that it has. */
  promote(): void {
    const { engine, history, replicas } = this;
    if (!this.upstream) return;
    this.upstream.stop();
    this.upstream = undefined;
    history.branch();
    replicas.writtenOffset = history.offset;
    replicas.dropAll('it has to learn of a new primary');
    engine.config.set('replicaof', '');
    engine.log.info('Now a primary');
    this.applyRole();
  }

  addReplica(client: Client, position: Position | undefined): void {
    if (!this.history.backlog) {
      this.history.begin();
      this.applyRole();
    }
    this.replicas.add(client, position);
  }

  /** The aux fields by which a snapshot says where in the stream it stands. */
  describePosition(): Fields {
    const { history, engine } = this;
    // In the middle of a transaction, the data is ahead of the stream.
    if (!history.backlog || engine.effects.replicas.commandCount > 0) return {};
    return {
      'repl-stream-db': this.isReplica ? history.databaseId : engine.effects.replicas.databaseId,
      // A snapshot cannot say whose a deadline is, so a restart with local ones must sync in full.
      ...(!this.hasLocalDeadlines && { 'repl-id': history.id, 'repl-offset': history.offset }),
    };
  }

  stop(): void {
    this.ticker?.cancel();
    this.upstream?.stop();
    this.failover.stop();
    this.replicas.stop();
  }

  resetStats(): void {
    Object.assign(this.replicas.counts, new SyncCounts());
  }

  private applyRole(): void {
    const { engine, isReplica } = this;
    const hasBacklog = this.history.backlog !== undefined;
    engine.keyspace.expiry.hold(ExpiryHold.Replica, isReplica);
    // A replica passes on its primary's bytes instead, so that offsets mean the same all along a chain.
    engine.effects.replicas.toggleSink(this.replicas.append, hasBacklog && !isReplica);
    this.listGuards();
    this.trackLocalDeadlines();
    this.ticksAlone = 0;
    this.ticker?.cancel();
    if (hasBacklog || isReplica) this.ticker = engine.clock.every(TICK_MS, () => this.tick());
  }

  private get hasLocalDeadlines(): boolean {
    return this.localDeadlines.earliest !== NO_DEADLINE;
  }

  private trackLocalDeadlines(): void {
    const isWritable = !this.engine.config.get('replica-read-only');
    this.localDeadlines.track(this.isReplica && (isWritable || this.hasLocalDeadlines));
  }

  private listGuards(): void {
    const { config, dispatcher } = this.engine;
    const { isReplica } = this;
    const list = (guard: Guard, isOn: boolean): void => dispatcher.guards.toggle(Stage.Role, guard, isOn);
    const lacksReplicas = this.needsReplicas && this.goodReplicas < config.get('min-replicas-to-write');
    dispatcher.guards.toggle(Stage.Routing, this.redirect, isReplica && !this.offers.cluster.isEnabled);
    list(refuseForLackOfReplicas, !isReplica && lacksReplicas);
    list(refuseAsReadOnly, isReplica && config.get('replica-read-only'));
    list(this.refuseStaleReads, isReplica && !config.get('replica-serve-stale-data'));
  }

  private tick(): void {
    const { config } = this.engine;
    const replicas = this.replicas.all;
    this.upstream?.tick(config.get('repl-timeout'));
    for (const replica of replicas) replica.tick(config.get('repl-timeout'));
    this.listGuards();
    if (this.isReplica) return;
    this.ticksAlone = replicas.length > 0 ? 0 : this.ticksAlone + 1;
    const isPingDue = ++this.ticks % config.get('repl-ping-replica-period') === 0;
    if (isPingDue && replicas.length > 0 && !this.isStreamStill) this.replicas.signal(PING);
    if (this.ticksAlone > (config.get('repl-backlog-ttl') || Infinity)) this.forgetHistory();
  }

  private forgetHistory(): void {
    this.history.forget();
    this.applyRole();
  }

  /** What they wait for could only be given to them by a write. */
  private dismissBlockedClients(primary: Address): void {
    const { blocking, dispatcher } = this.engine;
    for (const wait of blocking.waits) {
      const { client } = wait;
      const isRedirected = client.followsRedirects && wait.request !== undefined;
      blocking.answer(wait, () =>
        dispatcher.replyWithError(client, isRedirected ? redirectionTo(primary) : DEMOTED),
      );
      if (!isRedirected) client.closeAfterReply();
    }
  }

  private dataReplaced(aux: ReadonlyMap<string, string>): void {
    if (!this.isStarted) return this.resumeHistory(aux);
    this.isBlank = false;
    if (!this.upstream?.isInstalling) this.startOver('the data here has been replaced');
  }

  /** The stream does not lead to the data any more. */
  private startOver(reason: string): void {
    this.replicas.dropAll(reason);
    this.upstream?.restart(reason);
    this.forgetHistory();
  }

  /**
   * A replica that starts from a snapshot asks only for what came after it. A primary lets the replicas go on that
   * stand at its snapshot, under a new name, since others may have had writes that it has lost.
   */
  private resumeHistory(aux: ReadonlyMap<string, string>): void {
    const { history, engine } = this;
    const [id = '', offset] = [aux.get('repl-id'), Number(aux.get('repl-offset'))];
    if (!ID_PATTERN.test(id) || !Number.isSafeInteger(offset) || offset < 0) return;
    history.begin(id, offset);
    history.databaseId = streamDatabaseOf(aux);
    if (engine.config.get('replicaof') || this.offers.cluster.isReplica) return;
    history.branch();
    this.replicas.writtenOffset = offset;
    // Now, so that the stream has what came due while the server was down.
    this.applyRole();
  }
}
