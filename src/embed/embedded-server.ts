import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { SILENT_LOG } from '../base/log';
import { Random } from '../base/random';
import type { Client } from '../engine/client';
import { settle } from '../engine/clients/delivery';
import type { Engine } from '../engine/engine';
import type { Config } from '../engine/settings/config';
import { Persistence } from '../features/persistence/persistence';
import { Connection, type Peer } from '../platform/network/connection';
import { formatAddress, reachableHost } from '../platform/network/peer';
import { limitFromProc, reserveOpenFiles } from '../platform/process/open-files';
import type { Args } from '../resp/args';
import { Server } from '../server';
import type { CommandEvent, MayflyServer, ServerClock, Snapshot } from './api';
import { ClockControl, clockFor, keepUpWithDate } from './clocks';
import { describeRequest } from './command-events';
import { connectorFor } from './connector';
import { deleteEverything, restoreSnapshot, takeSnapshot } from './data';
import { FaultControl } from './faults';
import { configFrom, type ServerOptions } from './options';
import { createPipe } from './pipe';

const IN_PROCESS: Peer = { address: 'in-process:0', localAddress: 'in-process:0', isLocal: true };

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
  const { listen = true, seed, log, ...settings } = options;
  if (seed !== undefined && !Number.isFinite(seed)) throw new TypeError('seed: expected a number');
  return embed(configFrom(listen ? settings : { ...settings, bind: [] }), { seed, log });
}

export async function embed(
  config: Config,
  { seed, log = SILENT_LOG }: Pick<ServerOptions, 'seed' | 'log'> = {},
): Promise<MayflyServer> {
  reserveOpenFiles({ config, log }, limitFromProc);
  const server = new Server({ config, clock: clockFor(config), random: new Random(seed), log });
  await server.start();
  return new EmbeddedServer(server);
}

class EmbeddedServer extends EventEmitter<{ command: [command: CommandEvent] }> implements MayflyServer {
  readonly host: string;
  readonly port: number;
  readonly url: string;
  readonly clock: ServerClock;
  readonly faults: FaultControl;
  readonly Connector = connectorFor(() => this.connect());
  readonly #server: Server;

  constructor(server: Server) {
    super();
    const { engine } = server;
    const { address, port } = server.listeners.addresses[0] ?? { address: '127.0.0.1', port: 0 };
    this.#server = server;
    this.host = reachableHost(address);
    this.port = port;
    this.url = `redis://${credentialsOf(engine.config)}${formatAddress(this.host, port)}`;
    this.clock = new ClockControl(engine);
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
    if (this.faults.acceptsConnections) Connection.fromStream(this.#server.engine, serverEnd, IN_PROCESS);
    else this.#server.engine.clock.soon(() => clientEnd.destroy(connectionRefused()));
    return clientEnd;
  }

  async reset(): Promise<void> {
    await this.faults.clear();
    const engine = await this.#settled();
    deleteEverything(engine);
    engine.resetStats();
  }

  async snapshot(): Promise<Snapshot> {
    return takeSnapshot(await this.#settled());
  }

  async restore(snapshot: Snapshot | Buffer): Promise<void> {
    return restoreSnapshot(await this.#settled(), snapshot);
  }

  async close(): Promise<void> {
    this.#server.engine.service(Persistence).shutdown();
    await this.faults.retire();
    await this.#server.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Lets what clients in this process have sent run first. */
  async #settled(): Promise<Engine> {
    const { engine } = this.#server;
    await settle(engine);
    if (this.faults.isRetired) throw new Error('The server is closed');
    return engine;
  }

  /** Listeners run after the server's turn, so that one that throws or calls the server cannot disturb it. */
  readonly #announce = (client: Client, args: Args): void => {
    if (client.kind !== 'normal' || this.listenerCount('command') === 0) return;
    const event = describeRequest(client, args);
    Promise.resolve().then(() => this.emit('command', event));
  };
}

function credentialsOf(config: Config): string {
  const password = config.get('requirepass');
  return password === '' ? '' : `:${encodeURIComponent(password)}@`;
}

function connectionRefused(): Error {
  return Object.assign(new Error('connect ECONNREFUSED: the server is down'), { code: 'ECONNREFUSED' });
}
