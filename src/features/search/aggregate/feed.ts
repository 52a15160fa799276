import type { Value } from '../expressions/value';
import type { SearchIndex } from '../indexing/search-index';
import type { Source } from '../indexing/source';
import { NO_DOCS } from '../storage/doc-lists';
import { NO_ID } from '../storage/names';
import type { Bookmarks } from './bookmarks';
import type { Reader } from './columns';
import type { Meter } from './meter';
import { bytesOf, Row, type Stage } from './row';

interface Supply {
  readonly slot: number;
  read: Reader;
}

/** The first stage: a row for each document that a query has found. */
export class Feed implements Stage {
  /** Hears of each row. */
  onRow: () => void = () => {};

  private readonly size: number;
  private given = 0;
  private readonly findings: Supply[] = [];
  private readonly sortables: Supply[] = [];
  private bookmarks: Bookmarks | undefined = undefined;
  /** Of the row that was last asked about, since several stages ask in turn. */
  private order = -1;
  private doc: number = NO_ID;
  private source: Source | undefined = undefined;

  /** `docs` are good for this command. */
  constructor(
    readonly index: SearchIndex,
    public docs: Int32Array,
    private readonly meter: Meter,
  ) {
    this.size = docs.length;
  }

  /** Whether commands may have run since the query did. */
  get isResumed(): boolean {
    return this.bookmarks !== undefined;
  }

  /** Gives each row something that the query knows of it, such as its score. */
  addFinding(slot: number, read: Reader): void {
    this.findings.push({ slot, read });
  }

  /** Gives each row a value of its document. */
  addSortable(slot: number, read: Reader): void {
    this.sortables.push({ slot, read });
  }

  next(): Row | undefined {
    while (this.given < this.size) {
      this.meter.startRow();
      const order = this.given++;
      if (!this.has(order)) continue;
      const row = new Row(order);
      for (const { slot, read } of this.findings) row.values[slot] = read(order);
      for (const { slot, read } of this.sortables) row.values[slot] = read(order);
      this.onRow();
      return row;
    }
    return undefined;
  }

  /** False once the document has gone, or matches no more. */
  has(order: number): boolean {
    return this.docAt(order) !== NO_ID;
  }

  docAt(order: number): number {
    if (order !== this.order) {
      this.doc = this.bookmarks ? this.bookmarks.docAt(order) : this.docs[order];
      this.order = order;
      this.source = undefined;
    }
    return this.doc;
  }

  sourceAt(order: number): Source {
    const doc = this.docAt(order);
    this.source ??= this.index.sourceOf(doc);
    return this.source;
  }

  /** Copies what the query has found, so that nothing of it is needed after this command. */
  detachFindings(): void {
    for (const finding of this.findings) {
      const values: (Value | undefined)[] = [];
      for (let order = this.given; order < this.size; order++) {
        values.push(finding.read(order));
        this.meter.hold(bytesOf(values.at(-1)));
      }
      finding.read = readerOf(values, this.given);
    }
  }

  /** Comes at the end of each command that leaves rows for later. */
  pause(bookmarks: Bookmarks): void {
    this.bookmarks = bookmarks;
    this.docs = NO_DOCS;
    this.order = -1;
    this.source = undefined;
  }
}

function readerOf(values: readonly (Value | undefined)[], first: number): Reader {
  return (order) => values[order - first];
}
