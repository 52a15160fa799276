import { ReplyError } from '../../../base/errors';
import { type OptionTable, setting, type Words } from '../words';
import { type Definition, Field, FieldType, MAX_FIELDS, MAX_TEXT_FIELDS } from './definition';
import { compileFieldPath } from './paths';
import { readVectorSettings } from './vector-options';

const BAD_MATCHER = new ReplyError(
  'Matcher Format: <2 chars algorithm>:<2 chars language>. Support algorithms: double metaphone (dm). ' +
    'Supported languages: English (en), French (fr), Portuguese (pt) and Spanish (es)',
);

const ANY_TYPE: OptionTable<Field> = { INDEXMISSING: setting<Field>({ indexesMissing: true }) };

const TEXT_AND_TAG: OptionTable<Field> = {
  ...ANY_TYPE,
  WITHSUFFIXTRIE: setting<Field>({ hasSuffixTrie: true }),
  INDEXEMPTY: setting<Field>({ indexesEmpty: true }),
};

const TYPE_OPTIONS: Readonly<Record<FieldType, OptionTable<Field>>> = {
  [FieldType.Text]: {
    ...TEXT_AND_TAG,
    NOSTEM: setting<Field>({ isStemmed: false }),
    WEIGHT(field, words) {
      field.weight = words.double('weight');
    },
    PHONETIC(field, words) {
      const matcher = words.text(new ReplyError('PHONETIC requires an argument'));
      if (!/^dm:(en|fr|pt|es)$/.test(matcher)) throw BAD_MATCHER;
      field.isPhonetic = true;
    },
  },
  [FieldType.Tag]: {
    ...TEXT_AND_TAG,
    CASESENSITIVE: setting<Field>({ isCaseSensitive: true }),
    SEPARATOR(field, words) {
      field.separator = words.text(new ReplyError('SEPARATOR requires an argument'));
      if (field.separator.length !== 1)
        throw new ReplyError(`Tag separator must be a single character. Got \`${field.separator}\``);
    },
  },
  [FieldType.Shape]: {
    ...ANY_TYPE,
    FLAT: setting<Field>({ isSpherical: false }),
    SPHERICAL: setting<Field>({ isSpherical: true }),
  },
  [FieldType.Numeric]: ANY_TYPE,
  [FieldType.Geo]: ANY_TYPE,
  [FieldType.Vector]: ANY_TYPE,
};

/** These come after those of the type. */
const LAST_OPTIONS: OptionTable<Field> = {
  NOINDEX: setting<Field>({ isIndexed: false }),
  SORTABLE(field, words) {
    field.isSortable = true;
    field.isUnnormalized ||= words.take('UNF') || field.type === FieldType.Numeric || field.isCaseSensitive;
  },
};

/** The fields that the rest of the words would add to the definition. */
export function readFields(words: Words, definition: Definition): Field[] {
  const { fields: present, textFields } = definition;
  if (words.isAtEnd) throw new ReplyError('Fields arguments are missing');
  const names = new Set(present.map(({ name }) => name));
  const fields: Field[] = [];
  for (let textCount = textFields.length; !words.isAtEnd; ) {
    if (names.size === MAX_FIELDS) throw new ReplyError(`Schema is limited to ${MAX_FIELDS} fields`);
    const path = words.text();
    const name = words.take('AS') ? words.text(new ReplyError('AS requires an argument')) : path;
    if (names.has(name)) throw new ReplyError(`Duplicate field in schema - ${name}`);
    names.add(name);
    const field = readField(words, name, path, definition);
    if (field.type === FieldType.Text && field.isIndexed) field.textId = textCount++;
    if (textCount > MAX_TEXT_FIELDS)
      throw new ReplyError(`Schema is limited to ${MAX_TEXT_FIELDS} TEXT fields`);
    fields.push(field);
  }
  return fields;
}

function readField(words: Words, name: string, path: string, { isJson, name: indexName }: Definition): Field {
  if (words.isAtEnd) throw new ReplyError(`Field \`${name}\` does not have a type`);
  const type = Object.values(FieldType).find((it) => words.take(it));
  if (!type) throw new ReplyError(`Invalid field type for field \`${name}\``);
  const field = new Field(name, path, type);
  if (type === FieldType.Tag && !isJson) field.separator = ',';
  if (type === FieldType.Vector) field.vector = readVectorSettings(words);
  while (words.dispatch(TYPE_OPTIONS[type], field));
  while (type !== FieldType.Vector && words.dispatch(LAST_OPTIONS, field));
  if (!field.isIndexed && field.indexesMissing)
    throw new ReplyError(`'Field cannot be defined with both \`NOINDEX\` and \`INDEXMISSING\` \`${name}\` '`);
  if (isJson) adaptToJson(field, indexName);
  return field;
}

/** Redis takes a malformed path for most fields, and then finds nothing at it. */
function adaptToJson(field: Field, indexName: string): void {
  field.isUnnormalized ||= field.isSortable;
  if (!field.vector && (field.type !== FieldType.Text || field.name === field.path)) return;
  try {
    const { isSingleValued } = compileFieldPath(field.path);
    if (field.vector) field.vector.isMultiple = !isSingleValued;
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    throw new ReplyError(
      `Invalid JSONPath '${field.path}' in attribute '${field.name}' in index '${indexName}'`,
    );
  }
}
