import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Storage } from '../../../store/entries/storage';
import type { SearchConfig } from '../host';
import { type Definition, type Field, FieldType } from '../schema/definition';
import { Account, type SlotMap, type SlotWalk, WORD_BYTES } from '../storage/slots';
import { DocSet } from './doc-set';
import { Documents } from './documents';
import type { FieldIndex } from './field-index';
import { NumberIndex } from './number-index';
import { geohashOf } from './places';
import { ShapeIndex } from './shape-index';
import { SortHeads } from './sort-heads';
import type { Source } from './source';
import { TagIndex } from './tag-index';
import { Terms } from './terms';
import { type FieldTexts, TextIndex } from './text-index';
import { VectorField } from './vector-field';

/** Why a document is left out of an index. */
export class FieldError extends ReplyError {
  constructor(
    readonly field: Field,
    message: string,
  ) {
    super(message);
  }
}

/** All that is kept of one field. A TEXT field has no index of its own. */
export interface Part {
  readonly field: Field;
  readonly index: FieldIndex | undefined;
  readonly missing: DocSet | undefined;
  readonly heads: SortHeads | undefined;
}

export function bytesOf({ index }: Part): number {
  if (index instanceof VectorField) return index.account.bytes + index.vectors.bytes;
  return (index?.account.bytes ?? 0) + (index instanceof TagIndex ? index.terms.indexBytes : 0);
}

/** What an index holds of its documents. All but a few words for each hundred of them is in the store's memory. */
export class Contents {
  readonly documents: Documents;
  readonly text: TextIndex;
  readonly textAccount: Account;
  readonly sortAccount: Account;
  readonly parts: Part[] = [];
  private readonly byField = new Map<Field, Part>();

  constructor(
    definition: Definition,
    private readonly storage: Storage,
    config: SearchConfig,
  ) {
    this.documents = new Documents(storage);
    this.textAccount = new Account(storage.memory);
    this.sortAccount = new Account(storage.memory);
    this.text = new TextIndex(
      new Terms(this.textAccount, storage.hasher, this.documents.ids),
      definition,
      config,
    );
    for (const field of definition.fields) this.addField(field);
  }

  get bytes() {
    const { documents, parts, text } = this;
    const ofFields = (...types: FieldType[]): number =>
      parts.reduce((total, part) => total + (types.includes(part.field.type) ? bytesOf(part) : 0), 0);
    const offsets = text.terms.itemCount * WORD_BYTES;
    return {
      offsets,
      inverted: this.textAccount.bytes - offsets + ofFields(FieldType.Tag, FieldType.Numeric, FieldType.Geo),
      vectors: ofFields(FieldType.Vector),
      shapes: ofFields(FieldType.Shape),
      documents: documents.account.bytes,
      sortables: this.sortAccount.bytes,
      keys: documents.indexBytes,
      terms: text.terms.indexBytes,
    };
  }

  get totalBytes(): number {
    return Object.values(this.bytes).reduce((a, b) => a + b);
  }

  addField(field: Field): void {
    const { ids, account } = this.documents;
    const hasHeads = field.isSortable && field.type !== FieldType.Numeric;
    const part = {
      field,
      index: this.indexFor(field),
      missing: field.indexesMissing ? new DocSet(account) : undefined,
      heads: hasHeads ? new SortHeads(field, this.sortAccount, ids) : undefined,
    };
    this.parts.push(part);
    this.byField.set(field, part);
  }

  partOf(field: Field): Part {
    return this.byField.get(field) as Part;
  }

  /** If it throws, the document must be removed. */
  set(doc: number, source: Source, language: string, score: number): void {
    const content: FieldTexts[] = [];
    for (const { field, index, missing, heads } of this.parts) {
      try {
        const texts: readonly Slice[] | undefined = index ? undefined : source.texts(field);
        const isPresent = index ? index.set(doc, source) : texts !== undefined;
        if (texts && field.isIndexed) content.push({ field, texts });
        missing?.toggle(doc, !isPresent);
        heads?.set(doc, source);
      } catch (error) {
        throw error instanceof ReplyError ? new FieldError(field, error.message) : error;
      }
    }
    const { text } = this;
    text.set(doc, content, language);
    this.documents.setWeights(doc, score, text.length, text.terms.maxFrequency);
  }

  remove(doc: number): void {
    for (const { index, missing } of this.parts) {
      index?.remove(doc);
      missing?.toggle(doc, false);
    }
    this.text.terms.remove(doc);
    this.documents.delete(doc);
  }

  *walk(map: SlotMap): SlotWalk {
    for (const { index, missing } of this.parts) {
      if (index) yield* index.walk(map);
      if (missing) yield* missing.walk(map);
    }
    yield* this.text.terms.walk(map);
    yield* this.documents.walk(map);
  }

  private indexFor(field: Field): FieldIndex | undefined {
    const { memory } = this.storage;
    const { ids } = this.documents;
    switch (field.type) {
      case FieldType.Text:
        return undefined;
      case FieldType.Tag:
        return new TagIndex(field, this.storage, ids);
      case FieldType.Numeric:
        return new NumberIndex(memory, ids, (source) => source.numbers(field), field.isIndexed);
      case FieldType.Geo:
        return new NumberIndex(memory, ids, (source) => source.texts(field)?.map(geohashOf), field.isIndexed);
      case FieldType.Shape:
        return new ShapeIndex(field, memory, ids);
      case FieldType.Vector:
        return new VectorField(field, memory, ids);
    }
  }
}
