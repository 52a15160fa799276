import type { Host } from './host';

/** The servers that share a clock. A move of it waits for the clients of all, and stops at the deadlines of all. */
export class Party {
  readonly engines = new Set<Host>();
  lastMove: Promise<unknown> = Promise.resolve();
  /** Ends a move that is under way. */
  isOver = false;
}
