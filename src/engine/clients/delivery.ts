import type { Clock } from '../../base/time/clock';
import { nextTurn } from '../../base/time/slices';
import type { Client } from '../client';
import type { Outbox } from './outbox';

interface Host {
  readonly clock: Clock;
  readonly outbox: Outbox;
  readonly clients: ReadonlyMap<number, Client>;
}

/** One round for a write to reach its socket's reader, and one for what that reader does about it. */
const ROUNDS = 2;

/**
 * Sends all replies and messages, and lets the event loop run while peers go on taking them. Clients in this
 * process have then seen them, and the server has seen what those clients had sent.
 */
export async function deliverReplies(engine: Host): Promise<void> {
  for (let before = Infinity; ; ) {
    engine.outbox.flushAll();
    const unsent = unsentBytes(engine);
    for (let i = 0; i < ROUNDS; i++) await nextTurn(engine.clock);
    if (unsent === 0 || unsent >= before) return;
    before = unsent;
  }
}

function unsentBytes({ clients }: Host): number {
  let bytes = 0;
  for (const client of clients.values()) bytes += client.unsentBytes;
  return bytes;
}
