import { Slice } from '../../../base/bytes/slice';
import type { AuxRecord } from '../../../store/rdb/module-extras';
import type { ModuleWriter } from '../../../store/rdb/module-records';
import { INDEX_TYPE, MODULE_NAME } from '../record-types';
import { LANGUAGES } from '../text/languages';
import {
  type Definition,
  ELEMENT_TYPES,
  type Field,
  FieldType,
  METRICS,
  NOT_TEXT,
  type VectorSettings,
} from './definition';
import {
  Algorithm,
  FIELD_BITS,
  FIELD_TYPES,
  INDEX_BITS,
  IndexBit,
  NEVER_IDLE,
  NO_TEXT_ID,
  NOT_SORTABLE,
  packBits,
  TagBit,
} from './record-layout';

export function indexRecord(definitions: readonly Definition[]): AuxRecord {
  return {
    type: INDEX_TYPE,
    module: MODULE_NAME,
    holds: 'a search index',
    write: (out) => writeList(out, definitions, (definition) => writeIndex(out, definition)),
  };
}

function writeList<Item>(out: ModuleWriter, items: readonly Item[], write: (item: Item) => void): void {
  out.unsigned(items.length);
  for (const item of items) write(item);
}

/** As a C string. */
function writeName(out: ModuleWriter, name: string): void {
  out.string(Slice.of(`${name}\0`));
}

function writeNames(out: ModuleWriter, names: Iterable<string>): void {
  writeList(out, [...names], (name) => writeName(out, name));
}

function writeIfAny(out: ModuleWriter, name: string | undefined): void {
  writeNames(out, name === undefined ? [] : [name]);
}

function flagsOf(definition: Definition): number {
  const { fields, stopWords, synonyms, idleMs } = definition;
  const ifAny = (bit: IndexBit, test: (field: Field) => boolean): number => (fields.some(test) ? bit : 0);
  return (
    packBits(definition, INDEX_BITS) |
    (stopWords ? IndexBit.StopWords : 0) |
    (synonyms.size > 0 ? IndexBit.Synonyms : 0) |
    (idleMs === undefined ? 0 : IndexBit.Temporary) |
    ifAny(IndexBit.Phonetic, ({ isPhonetic }) => isPhonetic) |
    ifAny(IndexBit.RenamedField, ({ name, path }) => name !== path) |
    ifAny(IndexBit.Vector, ({ type }) => type === FieldType.Vector) |
    ifAny(IndexBit.SuffixTrie, ({ type, hasSuffixTrie }) => type === FieldType.Text && hasSuffixTrie) |
    ifAny(IndexBit.Shape, ({ type }) => type === FieldType.Shape) |
    ifAny(
      IndexBit.NonEmpty,
      ({ type, indexesEmpty }) => (type === FieldType.Text || type === FieldType.Tag) && !indexesEmpty,
    )
  );
}

function writeIndex(out: ModuleWriter, definition: Definition): void {
  const { stopWords, synonyms } = definition;
  writeName(out, definition.name);
  out.unsigned(flagsOf(definition));
  let sortables = 0;
  writeList(out, definition.fields, (field) =>
    writeField(out, field, field.isSortable ? sortables++ : NOT_SORTABLE),
  );

  writeName(out, definition.isJson ? 'JSON' : 'HASH');
  writeNames(out, definition.prefixes);
  for (const name of [
    definition.filter,
    definition.languageField,
    definition.scoreField,
    definition.payloadField,
  ])
    writeIfAny(out, name);
  out.double(definition.score);
  out.unsigned(LANGUAGES.indexOf(definition.language));
  out.unsigned(Number(definition.indexesAll));

  if (stopWords) writeList(out, stopWords, (word) => out.string(Slice.of(word)));
  if (synonyms.size > 0) {
    writeList(out, [...synonyms], ([word, groups]) => {
      writeName(out, word);
      writeNames(out, groups);
    });
  }
  out.signed(definition.idleMs ?? NEVER_IDLE);
  writeNames(out, definition.aliases);
}

function writeField(out: ModuleWriter, field: Field, sortIndex: number): void {
  const { name, path, type, vector } = field;
  writeName(out, name);
  writeIfAny(out, path === name ? undefined : path);
  out.unsigned(1 << FIELD_TYPES.indexOf(type));
  out.unsigned(packBits(field, FIELD_BITS));
  out.signed(sortIndex);
  if (type === FieldType.Text) {
    out.unsigned(field.textId === NOT_TEXT ? NO_TEXT_ID : field.textId);
    out.double(field.weight);
  } else if (type === FieldType.Tag) {
    out.unsigned(TagBit.Usual | (field.isCaseSensitive ? TagBit.CaseSensitive : 0));
    out.string(Slice.of(field.separator || '\0'));
  } else if (type === FieldType.Shape) out.unsigned(Number(field.isSpherical));
  else if (vector) for (const number of numbersOf(vector)) out.unsigned(number);
}

function numbersOf(vector: VectorSettings): number[] {
  const { bytes, elementType, dimensions, metric, isMultiple, initialCapacity } = vector;
  const shape = [
    ELEMENT_TYPES.indexOf(elementType),
    dimensions,
    METRICS.indexOf(metric),
    Number(isMultiple),
    initialCapacity,
  ];
  if (vector.algorithm === 'FLAT') return [bytes, Algorithm.Flat, ...shape, vector.blockSize];
  const usualSwapThreshold = 0;
  return [
    bytes,
    Algorithm.Tiered,
    Algorithm.Hnsw,
    usualSwapThreshold,
    ...shape,
    vector.links,
    vector.buildEffort,
    vector.searchEffort,
  ];
}
