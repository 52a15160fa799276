// Ends the connections that an app has left open, without its clients hearing of it. If they did, node-redis would
// throw, and ioredis would try to connect again for ever.

import { subscribe } from 'node:diagnostics_channel';
import { type EventEmitter, errorMonitor } from 'node:events';
import type { Socket } from 'node:net';
import { realNow } from '../base/time/real-time';

/** A client that was between two tries to connect when its server closed makes the next one within this long. */
const RETRY_MS = 30_000;

/** A host with several addresses gives one error for each. */
interface Refusal {
  readonly code?: string;
  readonly port?: number;
  readonly errors?: readonly Refusal[];
}

/** The sockets that this thread has opened. */
export class ClientSockets {
  private readonly open = new Set<Socket>();
  private readonly closedAtByPort = new Map<number, number>();

  constructor() {
    subscribe('net.client.socket', (message) => this.watch((message as { socket: Socket }).socket));
  }

  /** A new server has taken the port. */
  welcome(port: number): void {
    this.closedAtByPort.delete(port);
  }

  /** Call before the server on this loopback port closes. */
  abandon(port: number): void {
    this.closedAtByPort.set(port, realNow());
    for (const socket of this.open) {
      if (socket.remotePort === port && socket.remoteAddress === socket.localAddress) this.silence(socket);
    }
  }

  private watch(socket: Socket): void {
    if (this.open.has(socket)) return;
    this.open.add(socket);
    socket.once('close', () => this.open.delete(socket));
    (socket as EventEmitter).on(errorMonitor, (error: Refusal) => {
      const { code, port = 0 } = error.errors?.[0] ?? error;
      const closedAt = this.closedAtByPort.get(port) ?? -Infinity;
      if (code === 'ECONNREFUSED' && realNow() < closedAt + RETRY_MS) this.silence(socket);
    });
  }

  private silence(socket: Socket): void {
    this.open.delete(socket);
    socket.removeAllListeners();
    socket.on('error', () => {}).destroy();
  }
}
