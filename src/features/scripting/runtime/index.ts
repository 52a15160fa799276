// The part of scripting that is loaded on first use: everything in this folder, and Lua itself.

import type { Host, Offers } from '../host';
import { Scripts } from './scripts';

export * as handlers from './handlers';

export function create(engine: Host, offers: Offers): Scripts {
  return new Scripts(engine, offers);
}

export function stop({ runner }: Scripts): void {
  runner.stop();
}

export function resetStats({ cache }: Scripts): void {
  cache.evictions = 0;
}
