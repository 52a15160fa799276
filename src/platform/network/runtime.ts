// How sockets differ between Node, Bun and Deno, and between systems.

import type { Clock } from '../../base/time/clock';
import { sleep } from '../../base/time/real-time';
import { nextTurn } from '../../base/time/slices';

const { bun, deno } = process.versions;

/** Bun and Deno have Node's streams, but not the handles behind them that a `DirectSocket` needs. */
export const HAS_SOCKET_HANDLES: boolean = !bun && !deno;

/** Linux hands loopback bytes over inside the write. Other systems leave that to a thread of the kernel. */
const IS_LOOPBACK_INSTANT = process.platform === 'linux';
const LOOPBACK_MS = 0.05;

/** Resolves once the event loop has looked for bytes that were written on loopback before the call. */
export function nextPoll(clock: Clock): Promise<void> {
  // Deno runs over a hundred immediates between two looks at its sockets.
  if (deno) return sleep(1);
  return IS_LOOPBACK_INSTANT ? nextTurn(clock) : turnsFor(clock, LOOPBACK_MS);
}

async function turnsFor(clock: Clock, durationMs: number): Promise<void> {
  for (const endsAt = clock.elapsedMs() + durationMs; clock.elapsedMs() < endsAt; ) await nextTurn(clock);
  await nextTurn(clock);
}
