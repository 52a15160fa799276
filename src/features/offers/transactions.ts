import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import type { RequestQueue } from '../../engine/dispatch/request-queue';

export interface TransactionsOffer {
  /** The commands that this request is going to run, if it is an EXEC that has some. */
  queueRunBy(client: Client, command: Command): RequestQueue | undefined;
}
