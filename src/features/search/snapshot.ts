import type { SnapshotPart } from '../../engine/modules/declaration';
import type { Lazy } from '../../engine/modules/lazy';
import { DICTIONARY_TYPE, INDEX_TYPE } from './record-types';
import type { Search } from './search';

const AUX_TYPES = [INDEX_TYPE.name, DICTIONARY_TYPE.name];

/** A snapshot has the dictionaries, and the definitions of indexes. What those hold is made again from its keys. */
export const snapshot: SnapshotPart<Lazy<Search>> = {
  auxTypes: AUX_TYPES,
  save: ({ loaded }) => ({ auxRecords: loaded?.auxRecords() }),
  restore(search, dataset, policy) {
    const isNeeded = search.loaded || AUX_TYPES.some((name) => dataset.auxRecords.has(name));
    return isNeeded ? search.get().stage(dataset, policy) : undefined;
  },
};
