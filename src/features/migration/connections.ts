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

/** The connections to other servers. One is in use at a time, since other writes wait for a MIGRATE. */
export class Connections {
  /** By address, the one that was used longest ago first. */
  private readonly kept = new Map<string, RespClient>();

  constructor(private readonly network: NetworkOffer) {}

  get size(): number {
    return this.kept.size;
  }

  /** Lends one, which ends if the other server is silent for `timeoutMs`. */
  async use(address: Address, timeoutMs: number, work: (client: RespClient) => Promise<void>): Promise<void> {
    const client = this.clientFor(address);
    const socket = (client.socket as Socket).setTimeout(Math.min(timeoutMs, INT32_MAX));
    try {
      await work(client);
    } finally {
      socket.setTimeout(IDLE_MS);
    }
  }

  closeAll(): void {
    for (const client of this.kept.values()) client.close();
  }

  private clientFor({ host, port }: Address): RespClient {
    if (!(port > 0 && port <= MAX_PORT) || host === '') throw CANNOT_CONNECT;
    const name = `${host}:${port}`;
    const known = this.kept.get(name);
    const client = known?.isIdle ? known : this.connect(name, { host, port });
    if (client !== known) known?.close();
    this.kept.delete(name);
    this.kept.set(name, client);
    if (this.kept.size > MAX_KEPT) this.dropOldest();
    return client;
  }

  private connect(name: string, address: Address): RespClient {
    const client = new RespClient(this.network.connect(address), 'the target');
    for (const event of ['timeout', 'end']) client.socket.on(event, () => client.close());
    client.socket.on('close', () => this.kept.get(name) === client && this.kept.delete(name));
    return client;
  }

  private dropOldest(): void {
    const [[name, client]] = this.kept;
    this.kept.delete(name);
    client.close();
  }
}
