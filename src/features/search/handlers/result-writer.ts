import { formatGeneral } from '../../../base/numbers/printf';
import type { ReplyWriter } from '../../../resp/writer';
import { plain, type Value } from '../expressions/value';
import { LISTING_DIALECT, type Source } from '../indexing/source';
import type { Matches } from '../plans/matches';
import type { Query } from '../query/query';
import { Highlighter } from './highlighter';
import { sortValueAt } from './ranking';
import { writeExplanation, writeValue } from './replies';
import type { SearchRequest } from './search-request';

const SORT_KEY_DIGITS = 17;

/** Writes the results of one FT.SEARCH. */
export class ResultWriter {
  /** How many elements a result has in RESP2. */
  readonly width: number;
  private readonly hasContent: boolean;
  /**
   * By name, where each property comes in a result. As in Redis, distances lead, then what the results are sorted by,
   * and then the rest in the order in which they are first met.
   */
  private readonly columns = new Map<string, number>();
  private readonly highlighter: Highlighter | undefined;

  constructor(
    private readonly reply: ReplyWriter,
    private readonly request: SearchRequest,
    private readonly query: Query,
    private readonly matches: Matches,
  ) {
    const { hasScores, hasPayloads, hasSortKeys, returned, sortBy, treatments } = request;
    this.hasContent = request.hasContent && returned?.size !== 0;
    this.width = 1 + Number(hasScores) + Number(hasPayloads) + Number(hasSortKeys) + Number(this.hasContent);
    this.highlighter = request.isTreated ? new Highlighter(matches) : undefined;
    for (const name of query.distanceNames) this.columnOf(name);
    if (sortBy !== undefined) this.columnOf(sortBy);
    for (const name of treatments.keys()) this.columnOf(name);
  }

  write(place: number): void {
    const { reply, request, matches } = this;
    const isMap = reply.protocol === 3;
    const title = (name: string): void => void (isMap && reply.simple(name));
    if (isMap) reply.map(this.width + 1);
    title('id');
    reply.bulk(matches.index.contents.documents.keyOf(matches.docs[place]));
    if (request.hasScores) {
      title('score');
      this.writeScore(place);
    }
    if (request.hasPayloads) {
      title('payload');
      this.writePayload(matches.sourceAt(place));
    }
    if (request.hasSortKeys) {
      title('sortkey');
      this.writeSortKey(place);
    }
    if (this.hasContent) {
      title('extra_attributes');
      this.writeContent(place);
    }
    title('values');
    if (isMap) reply.array(0);
  }

  private writeScore(place: number): void {
    const { reply, matches } = this;
    if (this.request.explainsScores) reply.array(2);
    reply.double(matches.scoreAt(place));
    if (this.request.explainsScores) writeExplanation(reply, matches.explainAt(place) ?? '');
  }

  private writePayload(source: Source): void {
    const { payloadField, isJson } = this.matches.index.definition;
    writeValue(
      this.reply,
      (payloadField === undefined || isJson ? null : source.at(payloadField)) ?? null,
      false,
    );
  }

  private writeSortKey(place: number): void {
    const { sortBy } = this.request;
    const value = plain(
      (sortBy === undefined ? null : sortValueAt(this.matches, this.query, sortBy, place)) ?? null,
    );
    if (typeof value === 'number') this.reply.text(`#${formatGeneral(value, SORT_KEY_DIGITS)}`);
    else if (typeof value === 'string') this.reply.text(`$${value}`);
    else this.reply.nil();
  }

  private writeContent(place: number): void {
    const { reply, request, query } = this;
    const source = this.matches.sourceAt(place);
    const properties = request.returned
      ? this.chosen(place, source, request.returned)
      : this.whole(place, source);
    const names = [...properties.keys()].filter((name) => !this.matches.index.definition.isHidden(name));
    reply.map(names.length);
    for (const name of this.inOrder(names)) {
      const value = properties.get(name) as Value;
      reply.text(name);
      writeValue(reply, this.treat(source, name, value), query.options.isExpanded);
    }
  }

  private chosen(place: number, source: Source, returned: ReadonlyMap<string, string>): Map<string, Value> {
    const { matches, query } = this;
    const { loadingDialect: dialect } = query.options;
    const properties = new Map<string, Value>();
    for (const [name, path] of returned) {
      const field = matches.index.field(path);
      const isKept = field?.isSortable && field.isUnnormalized && dialect >= LISTING_DIALECT;
      const value =
        matches.distanceAt(path, place) ??
        (isKept ? source.sortValue(field, dialect) : source.load(path, dialect));
      this.columnOf(name);
      if (value !== undefined) properties.set(name, value);
    }
    return properties;
  }

  private whole(place: number, source: Source): Map<string, Value> {
    const { matches, query } = this;
    const { sortBy } = this.request;
    const properties = new Map<string, Value>();
    const sorted = sortBy === undefined ? undefined : sortValueAt(matches, query, sortBy, place);
    if (sorted !== undefined) properties.set(sortBy as string, sorted);
    source.loadAll(query.options.loadingDialect, (name, value) => properties.set(name, value));
    for (const name of query.distanceNames) {
      const distance = matches.distanceAt(name, place);
      if (distance !== undefined) properties.set(name, distance);
    }
    return properties;
  }

  private treat(source: Source, name: string, value: Value): Value {
    if (!this.highlighter) return value;
    const { treatments, usualTreatment, returned } = this.request;
    const isLeftAlone = treatments.size > 0 && !treatments.has(name) && !returned;
    const treatment = { ...usualTreatment, ...treatments.get(name) };
    if (isLeftAlone || (!treatment.tags && !treatment.summary)) return value;
    const { index } = this.matches;
    const field = index.field(returned?.get(name) ?? name) ?? index.field(name);
    return this.highlighter.apply(source, field, value, treatment);
  }

  private inOrder(names: string[]): string[] {
    let isInOrder = true;
    for (let i = 0, last = -1; i < names.length; i++) {
      const column = this.columnOf(names[i]);
      isInOrder &&= column > last;
      last = column;
    }
    return isInOrder ? names : names.sort((a, b) => this.columnOf(a) - this.columnOf(b));
  }

  private columnOf(name: string): number {
    const { columns } = this;
    return columns.get(name) ?? columns.set(name, columns.size).size - 1;
  }
}
