import { ReplyError } from '../../../base/errors';
import { ensure, RdbError } from '../../../store/rdb/format';
import type { ModuleReader } from '../../../store/rdb/module-records';
import { parseExpression } from '../expressions/parser';
import { INDEX_TYPE } from '../record-types';
import { LANGUAGES } from '../text/languages';
import {
  Definition,
  ELEMENT_TYPES,
  Field,
  FieldType,
  MAX_FIELDS,
  MAX_TEXT_FIELDS,
  METRICS,
  VectorSettings,
} from './definition';
import {
  Algorithm,
  FIELD_BITS,
  FIELD_TYPES,
  INDEX_BITS,
  IndexBit,
  NEWEST_VERSION,
  TagBit,
  unpackBits,
  VERSION_WITH_EPSILON,
  VERSION_WITH_RERANK,
} from './record-layout';
import { MAX_DIMENSIONS, MAX_LINKS } from './vector-options';

/** Throws an `RdbError`. What it returns is as sound as what FT.CREATE takes. */
export function readIndexRecord(input: ModuleReader): Definition[] {
  const { version } = input.type;
  ensure(
    version >= INDEX_TYPE.version && version <= NEWEST_VERSION,
    `its search indexes have the encoding ${version}, and Mayfly reads ${INDEX_TYPE.version} to ${NEWEST_VERSION}`,
  );
  const reader = new RecordReader(input);
  const definitions = reader.list(() => reader.index());
  input.end();
  checkDistinct(definitions.map(({ name }) => name));
  checkDistinct(definitions.flatMap(({ aliases }) => [...aliases]));
  return definitions;
}

function check(condition: unknown, what: string): asserts condition {
  ensure(condition, `a search index in it has ${what}`);
}

function checkDistinct(names: readonly string[]): void {
  check(new Set(names).size === names.length, 'the same name twice');
}

function checkFilter(filter: string): void {
  try {
    parseExpression(filter);
  } catch (error) {
    throw error instanceof ReplyError
      ? new RdbError(`a search index in it has a bad filter: ${error.message}`)
      : error;
  }
}

class RecordReader {
  constructor(private readonly input: ModuleReader) {}

  list<Item>(read: () => Item): Item[] {
    return Array.from({ length: this.input.count() }, read);
  }

  index(): Definition {
    const { input } = this;
    const definition = new Definition(this.name());
    const flags = this.number();
    unpackBits(definition, INDEX_BITS, flags);
    const fields = this.list(() => this.field());
    const textFields = fields.filter(({ type, isIndexed }) => type === FieldType.Text && isIndexed);
    check(fields.length <= MAX_FIELDS && textFields.length <= MAX_TEXT_FIELDS, 'too many fields');
    checkDistinct(fields.map(({ name }) => name));
    for (const [textId, field] of textFields.entries()) field.textId = textId;
    definition.fields.push(...fields);

    this.rule(definition);
    if (flags & IndexBit.StopWords) definition.stopWords = this.list(() => input.string().toString());
    if (flags & IndexBit.Synonyms)
      this.list(() => definition.synonyms.set(this.name(), new Set(this.names())));
    const idleMs = Number(input.signed());
    if (flags & IndexBit.Temporary) definition.idleMs = Math.max(0, idleMs);
    for (const alias of this.names()) definition.aliases.add(alias);
    return definition;
  }

  private rule(definition: Definition): void {
    const type = this.name();
    check(type === 'HASH' || type === 'JSON', 'an unknown type of key');
    definition.isJson = type === 'JSON';
    definition.prefixes = this.names();
    check(definition.prefixes.length > 0, 'no prefix');
    definition.filter = this.nameIfAny();
    if (definition.filter !== undefined) checkFilter(definition.filter);
    definition.languageField = this.nameIfAny();
    definition.scoreField = this.nameIfAny();
    definition.payloadField = this.nameIfAny();
    definition.score = this.input.double();
    definition.language = this.choice(LANGUAGES, 'language');
    definition.indexesAll = this.number() !== 0;
  }

  private field(): Field {
    const { input } = this;
    const name = this.name();
    const path = this.nameIfAny() ?? name;
    const type = FIELD_TYPES[Math.log2(this.number())];
    check(type, 'a field of an unknown type');
    const field = new Field(name, path, type);
    unpackBits(field, FIELD_BITS, this.number());
    // Its place among those that sort, and next that among those of text, follow from the order of the fields.
    input.signed();
    if (type === FieldType.Text) {
      input.unsigned();
      field.weight = input.double();
      check(!Number.isNaN(field.weight), 'a weight that is not a number');
    } else if (type === FieldType.Tag) {
      field.isCaseSensitive = (this.number() & TagBit.CaseSensitive) !== 0;
      const separator = input.string().toString();
      check(separator.length === 1, 'a separator that is not one character');
      field.separator = separator === '\0' ? '' : separator;
    } else if (type === FieldType.Shape) field.isSpherical = this.number() !== 0;
    else if (type === FieldType.Vector) field.vector = this.vector();
    return field;
  }

  private vector(): VectorSettings {
    const { version } = this.input.type;
    const hasCapacities = version < VERSION_WITH_EPSILON;
    const bytes = this.number();
    const outer = this.number();
    const algorithm = outer === Algorithm.Tiered ? this.number() : outer;
    check(algorithm !== Algorithm.Vamana, 'an SVS-VAMANA field, which Mayfly does not have');
    const isGraph = outer === Algorithm.Tiered && algorithm === Algorithm.Hnsw;
    check(isGraph || outer === Algorithm.Flat, 'an unknown algorithm for vectors');
    // When its buffer is emptied.
    if (isGraph) this.number();

    const vector = new VectorSettings(isGraph ? 'HNSW' : 'FLAT');
    vector.elementType = this.choice(ELEMENT_TYPES, 'type of element');
    vector.dimensions = this.size(MAX_DIMENSIONS);
    vector.metric = this.choice(METRICS, 'metric');
    vector.isMultiple = this.number() !== 0;
    check(vector.bytes === bytes, 'vectors of two sizes');
    if (hasCapacities) vector.initialCapacity = this.number();
    if (hasCapacities && !isGraph) vector.blockSize = this.number();
    if (!isGraph) return vector;

    vector.links = this.size(MAX_LINKS);
    vector.buildEffort = this.size(Number.MAX_SAFE_INTEGER);
    vector.searchEffort = this.size(Number.MAX_SAFE_INTEGER);
    if (!hasCapacities) vector.epsilon = this.input.double() || vector.epsilon;
    if (version >= VERSION_WITH_RERANK) this.number();
    return vector;
  }

  private number(): number {
    return Math.min(Number(this.input.unsigned()), Number.MAX_SAFE_INTEGER);
  }

  private size(max: number): number {
    const size = this.number();
    check(size >= 1 && size <= max, `a size of ${size}, where 1 to ${max} would do`);
    return size;
  }

  private choice<Choice>(choices: readonly Choice[], what: string): Choice {
    const choice = choices[this.number()];
    check(choice, `an unknown ${what}`);
    return choice;
  }

  /** A C string. */
  private name(): string {
    return this.input.string().toString().replace(/\0$/, '');
  }

  private names(): string[] {
    return this.list(() => this.name());
  }

  private nameIfAny(): string | undefined {
    return this.number() === 0 ? undefined : this.name();
  }
}
