import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { SILENT_LOG } from '../base/log';
import { once } from '../base/once';
import { Random } from '../base/random';
import type { Clock } from '../base/time/clock';
import type { Client } from '../engine/client';
import type { Peer } from '../features/offers/network';
import { limitFromProc, reserveOpenFiles } from '../platform/process/open-files';
import type { Args } from '../resp/args';
import { Server, type ServerConfig } from '../server';
import { addressOf } from './address';
import type {
  Argument,
  CommandEvent,
  Deadline,
  DeadlineOptions,
  MayflyServer,
  QuietOptions,
  Removal,
  ReplyOf,
  ServerClock,
  Snapshot,
} from './api';
import { Caller, isApp } from './caller';
import { ClockControl, clockFor, keepUpWithDate, quietMsOf } from './clocks';
import { describeRequest } from './command-events';
import { connectorFor } from './connector';
import { deleteEverything, restoreSnapshot, takeSnapshot } from './data';
import { FaultControl } from './faults';
import { configFrom, type ServerOptions } from './options';
import { createPipe } from './pipe';
import { askDeadlines, askWhy } from './seeing';

const IN_PROCESS: Peer = { address: 'in-process:0', localAddress: 'in-process:0', isLocal: true };
/** Reading it would be a tenth of each start. */
const openFileLimit = once(limitFromProc);
/** How long `close` waits for replicas, unless `shutdown-timeout` is given: its default would outlast a test. */
const REPLICA_WAIT_MS = 1000;

/**
 * Starts a server in this process. By default it takes a free loopback port, keeps its data in memory only,
 * logs nothing and installs no signal handler. Servers share nothing.
 *
 * @example
 * const server = await startServer({ clock: 'manual' });
 * const redis = new Redis(server.url);
 * await redis.set('code', '482913', 'EX', 300);
 * await server.clock.advance(300_000); // The key is gone.
 * await server.close();
 */
export async function startServer(options: ServerOptions = {}): Promise<MayflyServer> {
  return start(assemble(options));
}

/** A server that has not started, for callers that reach inside it. */
export interface Assembly {
  readonly core: Server;
  readonly config: ServerConfig;
}

export function assemble(
  options: ServerOptions,
  makeClock: (config: ServerConfig) => Clock = clockFor,
): Assembly {
  const { listen = true, seed, log, ...settings } = options;
  if (seed !== undefined && !Number.isFinite(seed)) throw new TypeError('seed: expected a number');
  const config = configFrom(listen ? settings : { ...settings, bind: [] });
  return assembleFrom(config, makeClock(config), { seed, log });
}

export function assembleFrom(
  config: ServerConfig,
  clock: Clock,
  { seed, log = SILENT_LOG }: Pick<ServerOptions, 'seed' | 'log'> = {},
): Assembly {
  reserveOpenFiles({ config, log }, openFileLimit);
  return { core: new Server({ config, clock, random: new Random(seed), log }), config };
}

export async function start({ core, config }: Assembly): Promise<MayflyServer> {
  await core.start();
  return new EmbeddedServer(core, config);
}

class EmbeddedServer extends EventEmitter<{ command: [command: CommandEvent] }> implements MayflyServer {
  readonly host: string;
  readonly port: number;
  readonly url: string;
  readonly clock: ServerClock;
  readonly faults: FaultControl;
  readonly Connector = connectorFor(() => this.connect());
  readonly #server: Server;
  readonly #caller: Caller;

  constructor(server: Server, config: ServerConfig) {
    super();
    const { engine } = server;
    const { host, port, url } = addressOf(server, config);
    this.#server = server;
    this.#caller = new Caller(server);
    this.host = host;
    this.port = port;
    this.url = url;
    this.clock = new ClockControl(server.timeTravel);
    this.faults = new FaultControl(server);
    keepUpWithDate(engine);
    engine.hooks.shutdown.add(() => this.faults.retire());
    // Requests are only watched from the first listener on.
    (this as EventEmitter).on('newListener', (event) => {
      if (event === 'command') engine.dispatcher.requested.toggle(this.#announce, true);
    });
  }

  connect(): Duplex {
    const { clientEnd, serverEnd } = createPipe();
    if (this.faults.acceptsConnections) this.#server.network.accept(serverEnd, IN_PROCESS);
    else this.#server.engine.clock.soon(() => clientEnd.destroy(connectionRefused()));
    return clientEnd;
  }

  async call(...words: Argument[]): Promise<ReplyOf<string>> {
    this.#assertOpen();
    return this.#caller.call(words, String);
  }

  async callBuffer(...words: Argument[]): Promise<ReplyOf<Buffer>> {
    this.#assertOpen();
    return this.#caller.call(words, (bytes) => bytes);
  }

  why(key: string | Uint8Array): Promise<Removal | undefined> {
    return askWhy(this.call.bind(this), key);
  }

  deadlines(options?: DeadlineOptions): Promise<Deadline[]> {
    return askDeadlines(this.call.bind(this), options);
  }

  async whenQuiet(options?: QuietOptions): Promise<void> {
    await this.#server.timeTravel.quiet.wait(quietMsOf(options));
  }

  async reset(): Promise<void> {
    await this.faults.clear();
    const { engine } = await this.#caughtUp();
    deleteEverything(engine);
    engine.resetStats();
  }

  async snapshot(): Promise<Snapshot> {
    return takeSnapshot(await this.#caughtUp());
  }

  async restore(snapshot: Snapshot | Buffer): Promise<void> {
    await this.faults.clear();
    return restoreSnapshot(await this.#caughtUp(), snapshot);
  }

  async close(): Promise<void> {
    const { engine, shutdown } = this.#server;
    await shutdown.close(engine.config.assigned.includes('shutdown-timeout') ? Infinity : REPLICA_WAIT_MS);
    await this.faults.retire();
    await this.#server.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Lets what clients in this process have sent run first. */
  async #caughtUp(): Promise<Server> {
    await this.whenQuiet();
    this.#assertOpen();
    return this.#server;
  }

  #assertOpen(): void {
    if (this.faults.isRetired) throw new Error('The server is closed');
  }

  /** Listeners run after the server's turn, so that one that throws or calls the server cannot disturb it. */
  readonly #announce = (client: Client, args: Args): void => {
    if (!isApp(client) || this.listenerCount('command') === 0) return;
    const event = describeRequest(client, args);
    Promise.resolve().then(() => this.emit('command', event));
  };
}

function connectionRefused(): Error {
  return Object.assign(new Error('connect ECONNREFUSED: the server is down'), { code: 'ECONNREFUSED' });
}
