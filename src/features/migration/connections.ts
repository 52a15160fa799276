import type { Socket } from 'node:net';
import { ReplyError } from '../../base/errors';
import { INT32_MAX } from '../../base/numbers/int64';
import { MAX_PORT } from '../../engine/settings/setting';
import { RespClient } from '../../resp/client';
import type { Address, NetworkOffer } from '../offers/network';

/** A connection is kept this long for the next MIGRATE to the same server. */
const IDLE_MS = 10_000;

/** As in Redis. */
const MAX_KEPT = 64;
const CANNOT_CONNECT = new ReplyError('IOERR error or timeout connecting to the client');

/** The connections to other servers. Each MIGRATE that is under way has one to itself. */
export class Connections {
  /** By address, the one that was used longest ago first. */
  private readonly kept = new Map<string, RespClient>();
  private readonly lent = new Set<RespClient>();

  /** `isSecure` is for the nodes of a cluster that talk by TLS. */
  constructor(
    private readonly network: NetworkOffer,
    private readonly isSecure: boolean,
  ) {}

  get size(): number {
    return this.kept.size + this.lent.size;
  }

  /** Lends one, which ends if the other server is silent for `timeoutMs`. */
  async use(
    { host, port }: Address,
    timeoutMs: number,
    work: (client: RespClient) => Promise<void>,
  ): Promise<void> {
    if (!(port > 0 && port <= MAX_PORT) || host === '') throw CANNOT_CONNECT;
    const name = `${host}:${port}`;
    const client = this.take(name) ?? this.connect(name, { host, port });
    const socket = (client.socket as Socket).setTimeout(Math.min(timeoutMs, INT32_MAX));
    this.lent.add(client);
    try {
      await work(client);
    } finally {
      socket.setTimeout(IDLE_MS);
      this.lent.delete(client);
      if (!socket.destroyed) this.keep(name, client);
    }
  }

  closeAll(): void {
    for (const client of [...this.kept.values(), ...this.lent]) client.close();
  }

  private take(name: string): RespClient | undefined {
    const client = this.kept.get(name);
    this.kept.delete(name);
    if (client?.isIdle) return client;
    client?.close();
    return undefined;
  }

  private keep(name: string, client: RespClient): void {
    this.take(name)?.close();
    this.kept.set(name, client);
    const [oldest] = this.kept.keys();
    if (this.kept.size > MAX_KEPT) this.take(oldest)?.close();
  }

  private connect(name: string, address: Address): RespClient {
    const socket = this.isSecure ? this.network.connectAsPeer(address, true) : this.network.connect(address);
    const client = new RespClient(socket, 'the target');
    for (const event of ['timeout', 'end']) client.socket.on(event, () => client.close());
    client.socket.on('close', () => this.kept.get(name) === client && this.kept.delete(name));
    return client;
  }
}
