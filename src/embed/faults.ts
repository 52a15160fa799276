import { MAX_DELAY_MS } from '../base/time/real-time';
import type { Server } from '../server';
import type { CommandMatcher, Failure, Faults } from './api';
import { isCaller } from './caller';
import { checkMilliseconds } from './clocks';
import { Failures } from './failures';
import { ReplyDelay } from './reply-delay';

/** One round for a client in this process to read the end of its socket, and one to close it. */
const POLLS_TO_NOTICE = 2;

export class FaultControl implements Faults {
  readonly #server: Server;
  readonly #failures: Failures;
  readonly #replyDelay: ReplyDelay;
  #state: 'up' | 'down' | 'closed' = 'up';
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(server: Server) {
    this.#server = server;
    this.#failures = new Failures(server.engine);
    this.#replyDelay = new ReplyDelay(server.engine);
  }

  get acceptsConnections(): boolean {
    return this.#state === 'up';
  }

  get isRetired(): boolean {
    return this.#state === 'closed';
  }

  async dropConnections(): Promise<void> {
    const { engine, network } = this.#server;
    for (const client of engine.clients.values()) if (!isCaller(client)) client.link?.destroy();
    for (let i = 0; i < POLLS_TO_NOTICE; i++) await network.nextPoll();
  }

  goDown(): Promise<void> {
    return this.#change(async () => {
      if (this.#state !== 'up') return;
      this.#state = 'down';
      this.#server.network.listeners.stop();
      await this.dropConnections();
    });
  }

  comeBack(): Promise<void> {
    return this.#change(async () => {
      if (this.#state === 'closed') throw new Error('The server is closed');
      if (this.#state === 'down') await this.#server.network.listeners.start();
      this.#state = 'up';
    });
  }

  delayReplies(ms: number): void {
    this.#replyDelay.set(checkMilliseconds(ms, MAX_DELAY_MS));
  }

  fail(commands: CommandMatcher, error: string, { times = Infinity } = {}): Failure {
    return this.#failures.add(commands, error, times);
  }

  clear(): Promise<void> {
    this.#failures.clear();
    this.delayReplies(0);
    return this.comeBack();
  }

  /** Waits for a `comeBack` that is under way, so that no port opens after the server has closed. */
  retire(): Promise<void> {
    return this.#change(async () => {
      this.#state = 'closed';
      this.#server.network.listeners.stop();
    });
  }

  #change(action: () => Promise<void>): Promise<void> {
    const change = this.#lastChange.then(action);
    this.#lastChange = change.catch(() => {});
    return change;
  }
}
