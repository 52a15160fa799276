import type { Fields } from '../../engine/modules/declaration';
import type { SearchIndex } from './indexing/search-index';

/** INFO's section, under Redis's names. */
export function describeIndexes(indexes: readonly SearchIndex[]): Fields {
  const sum = (measure: (index: SearchIndex) => number): number =>
    indexes.reduce((total, index) => total + measure(index), 0);
  return {
    search_number_of_indexes: indexes.length,
    search_used_memory_indexes: sum(({ contents }) => contents.totalBytes),
    search_used_memory_vector_index: sum(({ contents }) => contents.bytes.vectors),
    search_errors_indexing_failures: sum(({ failures }) => failures.count),
  };
}
