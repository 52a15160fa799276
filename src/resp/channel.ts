import type { Socket } from 'node:net';
import type { Clock } from '../base/time/clock';
import { type Request, RespClient } from './client';

/** An error reply from the other server. */
export class Refusal extends Error {}

/** A connection to another server, which knows how long that has been silent. */
export class Channel extends RespClient {
  declare readonly socket: Socket;
  /** When bytes last came, in elapsed milliseconds. */
  heardAt: number;
  /** Whether it is the other server that is being waited for. */
  isListening = false;

  constructor(
    socket: Socket,
    private readonly clock: Clock,
    peer: string,
  ) {
    super(socket, peer);
    this.heardAt = clock.elapsedMs();
  }

  /** Sends a command that is answered with a status. Rejects with a `Refusal` for an error. */
  async ask(...words: Request): Promise<string> {
    this.send([words]);
    const status = await this.readStatus();
    if (status instanceof Error) throw new Refusal(`${words[0]} was refused: ${status.message}`);
    return status;
  }

  protected override async receive(): Promise<Buffer> {
    this.isListening = true;
    const chunk = await super.receive();
    this.isListening = false;
    this.heardAt = this.clock.elapsedMs();
    return chunk;
  }
}
