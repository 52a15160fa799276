import type { Engine } from '../engine';

/** One round for a write to reach its socket's reader, and one for what that reader does about it. */
const ROUNDS = 2;

/**
 * Sends all replies and messages, and lets the event loop run while peers go on taking them. Clients in this
 * process have then seen them, and the server has seen what those clients had sent.
 */
export async function settle(engine: Engine): Promise<void> {
  for (let before = Infinity; ; ) {
    engine.outbox.flushAll();
    const unsent = unsentBytes(engine);
    for (let i = 0; i < ROUNDS; i++) await new Promise<void>((resolve) => engine.clock.soon(resolve));
    if (unsent === 0 || unsent >= before) return;
    before = unsent;
  }
}

function unsentBytes({ clients }: Engine): number {
  let bytes = 0;
  for (const { reply, link } of clients.values()) bytes += reply.length + (link?.outputBytes ?? 0);
  return bytes;
}
