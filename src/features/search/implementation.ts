import * as aliases from './handlers/aliases';
import * as config from './handlers/config';
import * as defining from './handlers/defining';
import { info } from './handlers/info';
import * as replayed from './handlers/replayed';
import * as searching from './handlers/searching';
import { tagVals } from './handlers/tag-values';
import type { Host, Offers } from './host';
import { Search } from './search';

export const handlers = { ...aliases, ...config, ...defining, ...replayed, ...searching, info, tagVals };

export function create(engine: Host, offers: Offers): Search {
  return new Search(engine, offers);
}

export function stop(search: Search): void {
  search.stop();
}
