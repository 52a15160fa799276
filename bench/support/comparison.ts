// Each Mayfly in a run, beside whichever peer does best on that figure.

import { isMayfly, type ServerName } from './servers';

export const SPEED = 'x the faster peer';
export const COST = 'Times the best peer';

/** One for each Mayfly, in order; none if no peer runs. */
export function comparisonHeadings(servers: readonly ServerName[], heading: string): string[] {
  if (servers.every(isMayfly)) return [];
  return servers.filter(isMayfly).map((name) => heading + name.slice('Mayfly'.length));
}

/** To go under those headings, from each server's cost. */
export function timesTheBestPeer(servers: readonly ServerName[], costs: readonly number[]): number[] {
  const peers = costs.filter((_, i) => !isMayfly(servers[i]));
  if (peers.length === 0) return [];
  return costs.filter((_, i) => isMayfly(servers[i])).map((cost) => cost / Math.min(...peers));
}
