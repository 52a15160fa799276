import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { bindFilter } from '../expressions/evaluator';
import { parseExpression } from '../expressions/parser';
import { toNumber } from '../expressions/value';
import type { Host } from '../host';
import type { Definition, Field } from '../schema/definition';
import { keepDocs } from '../storage/doc-lists';
import { NO_ID } from '../storage/names';
import { findLanguage } from '../text/languages';
import { Contents, FieldError } from './contents';
import { Disposal } from './disposal';
import { hashSources } from './hash-source';
import { jsonSources } from './json-source';
import { KEY_PROPERTY, type Source, type SourceKind } from './source';

/** Indexes cover this database alone. */
export const INDEXED_DATABASE = 0;
const MAX_ERROR_BYTES = 512;
const UNEXPECTED = new ReplyError('Unexpected failure: see the log');

/** The documents that could not be indexed. */
export class Failures {
  count = 0;
  lastMessage = 'N/A';
  lastKey = 'N/A';

  note({ message }: ReplyError, key: Slice): void {
    this.count++;
    // A copy, as a part of a string would keep the whole.
    this.lastMessage = Slice.of(message.slice(0, MAX_ERROR_BYTES)).toString();
    this.lastKey = key.toString();
  }
}

/** One index: which keys belong in it, and what it holds of them. */
export class SearchIndex {
  readonly db: Database;
  contents: Contents;
  readonly failures: Failures = new Failures();
  readonly fieldFailures = new Map<Field, Failures>();
  readonly dialectsUsed = new Set<number>();
  uses = 0;
  /** Spent on keys that were there before it. */
  scanMs = 0;
  /** When it was last searched or written, for TEMPORARY. */
  usedAt: number;
  private readonly fields = new Map<string, Field>();
  private readonly kind: SourceKind;
  private readonly passesFilter: ((source: Source) => boolean) | undefined;

  /** Throws a `ReplyError` for a bad filter. */
  constructor(
    readonly definition: Definition,
    readonly engine: Host,
  ) {
    const { keyspace, config } = engine;
    for (const field of definition.fields) this.fields.set(field.name, field);
    this.passesFilter = definition.filter === undefined ? undefined : this.compileFilter(definition.filter);
    this.db = keyspace.database(INDEXED_DATABASE);
    this.kind = (definition.isJson ? jsonSources : hashSources)(this.fields);
    this.contents = new Contents(definition, keyspace.storage, config);
    this.usedAt = keyspace.now;
  }

  get name(): string {
    return this.definition.name;
  }

  /** The test for the documents that are not due, unless all are sure to pass it. */
  get liveness(): ((doc: number) => boolean) | undefined {
    const { dueThrough } = this.engine.keyspace.storage;
    const { documents } = this.contents;
    return this.db.table.deadlines.earliest <= dueThrough
      ? (doc) => documents.deadlineOf(doc) > dueThrough
      : undefined;
  }

  get liveCount(): number {
    const { documents } = this.contents;
    const { liveness } = this;
    return liveness ? keepDocs(documents.ids.list(), liveness).length : documents.size;
  }

  field(name: string): Field | undefined {
    return this.fields.get(name);
  }

  addField(field: Field): void {
    this.contents.addField(field);
    this.definition.fields.push(field);
    this.fields.set(field.name, field);
  }

  /** Undefined if the key is gone, due, or of another type. It leaves no trace on the key. */
  source(key: Slice | string): Source | undefined {
    const entry = this.db.table.find(typeof key === 'string' ? Slice.of(key) : key);
    return entry && this.open(entry);
  }

  /** Of a document that a query has just found. */
  sourceOf(doc: number): Source {
    return this.source(this.contents.documents.keyOf(doc)) as Source;
  }

  /**
   * Brings the index up to date with a key under one of its prefixes; `entry` is what the key holds. A write makes
   * the document the newest.
   */
  refresh(key: Slice, entry: Entry | undefined, isWrite: boolean): void {
    const { contents } = this;
    const { documents } = contents;
    let doc = documents.find(key);
    const source = entry && this.open(entry);
    if (!source || this.passesFilter?.(source) === false)
      return doc === NO_ID ? undefined : contents.remove(doc);
    try {
      if (doc === NO_ID) doc = documents.add(key);
      if (isWrite || documents.sequenceOf(doc) === 0) documents.noteWritten(doc);
      documents.setDeadline(doc, this.db.table.deadlineOf(entry));
      contents.set(doc, source, this.languageOf(source), this.scoreOf(source));
      if (isWrite) this.usedAt = this.engine.keyspace.now;
    } catch (error) {
      this.leaveOut(key, error instanceof ReplyError ? error : UNEXPECTED);
      if (!(error instanceof ReplyError)) throw error;
    }
  }

  leaveOut(key: Slice, error: ReplyError): void {
    const doc = this.contents.documents.find(key);
    if (doc !== NO_ID) this.contents.remove(doc);
    this.failures.note(error, key);
    if (!(error instanceof FieldError)) return;
    const failures = this.fieldFailures.get(error.field) ?? new Failures();
    this.fieldFailures.set(error.field, failures);
    failures.note(error, key);
  }

  languageOf(source: Source): string {
    const { language, languageField } = this.definition;
    const named = languageField === undefined ? undefined : source.at(languageField);
    return (typeof named === 'string' && findLanguage(named)) || language;
  }

  /** Forgets all documents. */
  clear(): void {
    const fresh = new Contents(this.definition, this.engine.keyspace.storage, this.engine.config);
    this.discard();
    this.contents = fresh;
  }

  /** Frees its memory, in the background if that is much. */
  discard(): void {
    const { memory, reclaimer } = this.engine.keyspace.storage;
    reclaimer.discard(new Disposal(memory, this.contents));
  }

  private open(entry: Entry): Source | undefined {
    const isShown =
      entry.typeCode === this.kind.typeCode && !this.engine.keyspace.expiry.isGone(this.db, entry);
    return isShown ? this.kind.open(entry) : undefined;
  }

  /** A filter sees a hash's fields as text, whatever the schema says of them. */
  private compileFilter(filter: string): (source: Source) => boolean {
    return bindFilter<Source>(parseExpression(filter), (name) => (source) => {
      if (name === KEY_PROPERTY) return source.load(name, 1);
      const path = this.field(name)?.path ?? name;
      return this.definition.isJson ? source.load(path, 1) : source.at(path);
    });
  }

  private scoreOf(source: Source): number {
    const { score, scoreField } = this.definition;
    const given = scoreField === undefined ? undefined : toNumber(source.at(scoreField));
    return given === undefined || Number.isNaN(given) ? score : given;
  }
}
