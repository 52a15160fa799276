import type { Client } from '../../../engine/client';
import { Double, Status, type Structure, writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { bytesOf, type Part } from '../indexing/contents';
import { NumberIndex } from '../indexing/number-index';
import { Failures, type SearchIndex } from '../indexing/search-index';
import { TagIndex } from '../indexing/tag-index';
import { VectorField } from '../indexing/vector-field';
import { type Definition, type Field, FieldType } from '../schema/definition';
import type { Search } from '../search';
import { MAX_DIALECT } from '../settings';
import { WORD_BYTES } from '../storage/slots';
import { DEFAULT_LANGUAGE } from '../text/languages';
import { statusOf } from './replies';

const MIB = 1024 * 1024;
const BITS_PER_POSITION = WORD_BYTES * 8;

type Fields = Readonly<Record<string, Structure | undefined>>;

function statusIfAny(text: string | undefined): Status | undefined {
  return text === undefined ? undefined : statusOf(text);
}

/** The names of those that are true. */
function flagsOf(flags: Readonly<Record<string, boolean>>): Status[] {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .map(statusOf);
}

function describeRule(definition: Definition): Fields {
  const { isJson, prefixes, filter, language, languageField, score, scoreField, payloadField } = definition;
  return {
    key_type: new Status(isJson ? 'JSON' : 'HASH'),
    prefixes: prefixes.map(statusOf),
    filter: statusIfAny(filter),
    default_language: language === DEFAULT_LANGUAGE ? undefined : new Status(language),
    language_field: statusIfAny(languageField),
    default_score: score === 0 ? undefined : new Double(score),
    score_field: statusIfAny(scoreField),
    payload_field: statusIfAny(payloadField),
    indexes_all: new Status(String(definition.indexesAll)),
  };
}

function namesOf({ path, name }: Field): Fields {
  return { identifier: statusOf(path), attribute: statusOf(name) };
}

/** In RESP2 the flags follow the pairs, in the same array. */
function describeField(field: Field, protocol: number): Structure {
  const { type, vector } = field;
  const pairs = {
    ...namesOf(field),
    type: new Status(type),
    ...(type === FieldType.Text && { WEIGHT: new Double(field.weight) }),
    ...(type === FieldType.Tag && { SEPARATOR: statusOf(field.separator) }),
    ...(type === FieldType.Shape && { coord_system: new Status(field.isSpherical ? 'SPHERICAL' : 'FLAT') }),
    ...(vector && {
      algorithm: new Status(vector.algorithm),
      data_type: new Status(vector.elementType),
      dim: vector.dimensions,
      distance_metric: new Status(vector.metric),
    }),
    ...(vector?.algorithm === 'HNSW' && { M: vector.links, ef_construction: vector.buildEffort }),
  };
  const flags = flagsOf({
    CASESENSITIVE: field.isCaseSensitive,
    SORTABLE: field.isSortable,
    UNF: field.isUnnormalized,
    NOSTEM: !field.isStemmed,
    NOINDEX: !field.isIndexed,
    WITHSUFFIXTRIE: field.hasSuffixTrie,
    INDEXEMPTY: field.indexesEmpty,
    INDEXMISSING: field.indexesMissing,
  });
  if (protocol === 3) return { ...pairs, flags };
  return [...Object.entries(pairs).flatMap(([name, value]) => [new Status(name), value]), ...flags];
}

function describeFailures({ count, lastMessage, lastKey }: Failures): Fields {
  return {
    'indexing failures': count,
    'last indexing error': statusOf(lastMessage),
    'last indexing error key': lastKey,
  };
}

function recordsOf({ index }: Part): number {
  if (index instanceof VectorField) return index.vectors.vectorCount;
  if (index instanceof TagIndex) return index.terms.postingCount;
  return index instanceof NumberIndex && index.isOrdered ? index.pairCount : 0;
}

/** Under Redis's names. What Mayfly does not keep apart is counted where it is kept, and its own line is 0. */
function describeSizes(index: SearchIndex): Fields {
  const { contents } = index;
  const { documents, parts, text } = contents;
  const records = parts.reduce((total, part) => total + recordsOf(part), text.terms.postingCount);
  const bytes = contents.bytes;
  const megabytes = (count: number): Double => new Double(count / MIB);
  return {
    num_docs: index.liveCount,
    max_doc_id: documents.lastSequence,
    num_terms: text.terms.wordCount,
    num_records: records,
    inverted_sz_mb: megabytes(bytes.inverted),
    vector_index_sz_mb: megabytes(bytes.vectors),
    total_inverted_index_blocks: 0,
    offset_vectors_sz_mb: megabytes(bytes.offsets),
    doc_table_size_mb: megabytes(bytes.documents),
    sortable_values_size_mb: megabytes(bytes.sortables),
    key_table_size_mb: megabytes(bytes.keys),
    tag_overhead_sz_mb: megabytes(0),
    text_overhead_sz_mb: megabytes(bytes.terms),
    total_index_memory_sz_mb: megabytes(contents.totalBytes),
    geoshapes_sz_mb: megabytes(bytes.shapes),
    records_per_doc_avg: new Double(records / documents.size),
    bytes_per_record_avg: new Double(bytes.inverted / records),
    offsets_per_term_avg: new Double(text.terms.itemCount / records),
    offset_bits_per_record_avg: new Double(text.terms.itemCount > 0 ? BITS_PER_POSITION : NaN),
  };
}

/** Nothing is left for a collector, so it has never run. */
const NO_COLLECTIONS: Fields = {
  bytes_collected: new Double(0),
  total_ms_run: new Double(0),
  total_cycles: new Double(0),
  average_cycle_time_ms: new Double(NaN),
  last_run_time_ms: new Double(0),
  gc_numeric_trees_missed: new Double(0),
  gc_blocks_denied: new Double(0),
};

export function info(client: Client, args: Args, search: Search): void {
  const { reply } = client;
  search.offers.cluster.forbidPartial('FT.INFO');
  const index = search.require(client, args.text(1));
  search.catchUp();
  const { definition, contents, failures } = index;
  const progress = search.scans.progressOf(index);
  const dialects = Array.from({ length: MAX_DIALECT }, (_, i) => [
    `dialect_${i + 1}`,
    Number(index.dialectsUsed.has(i + 1)),
  ]);
  const description = {
    index_name: statusOf(index.name),
    index_options: flagsOf({
      NOFREQS: !definition.keepsFrequencies,
      NOFIELDS: !definition.keepsFields,
      NOOFFSETS: !definition.keepsPositions,
      NOHL: !definition.allowsHighlights,
      MAXTEXTFIELDS: definition.isWide,
    }),
    index_definition: describeRule(definition),
    attributes: definition.fields.map((field) => describeField(field, reply.protocol)),
    ...describeSizes(index),
    hash_indexing_failures: failures.count,
    total_indexing_time: new Double(index.scanMs),
    indexing: Number(progress !== undefined),
    percent_indexed: new Double(progress ?? 1),
    number_of_uses: ++index.uses,
    cleaning: 0,
    gc_stats: NO_COLLECTIONS,
    cursor_stats: {
      global_idle: search.cursors.size,
      global_total: search.cursors.size,
      index_capacity: search.config.get('search-index-cursor-limit'),
      index_total: search.cursors.countOf(index),
    },
    stopwords_list: definition.stopWords,
    dialect_stats: Object.fromEntries(dialects),
    'Index Errors': { ...describeFailures(failures), 'background indexing status': new Status('OK') },
    'field statistics': contents.parts.map((part) => ({
      ...namesOf(part.field),
      'Index Errors': describeFailures(index.fieldFailures.get(part.field) ?? new Failures()),
      ...(part.field.vector && { memory: bytesOf(part), marked_deleted: 0 }),
    })),
  };
  writeStructure(reply, description, 'simple');
}
