import * as aggregation from './aggregate/handlers';
import * as dictionaries from './dictionaries/handlers';
import * as aliases from './handlers/aliases';
import * as config from './handlers/config';
import * as defining from './handlers/defining';
import * as documents from './handlers/documents';
import { info } from './handlers/info';
import * as replayed from './handlers/replayed';
import * as searching from './handlers/searching';
import { spellCheck } from './handlers/spelling';
import { tagVals } from './handlers/tag-values';
import type { Host, Offers } from './host';
import { hybrid } from './hybrid/handlers';
import { Search } from './search';
import * as suggestions from './suggestions/handlers';
import { SUGGESTIONS } from './suggestions/type';

export const types = [SUGGESTIONS];

export const handlers = {
  ...aggregation,
  ...dictionaries,
  ...suggestions,
  hybrid,
  ...aliases,
  ...config,
  ...defining,
  ...documents,
  ...replayed,
  ...searching,
  info,
  spellCheck,
  tagVals,
};

export function create(engine: Host, offers: Offers): Search {
  return new Search(engine, offers);
}

export function stop(search: Search): void {
  search.stop();
}
