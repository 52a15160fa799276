import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import type { SearchIndex } from '../indexing/search-index';
import { circleOf, isUnit } from '../query/circles';
import { type Clause, QueryNode } from '../query/nodes';
import { QueryOptions } from '../query/options';
import { type Field, FieldType } from '../schema/definition';
import { compileFieldPath } from '../schema/paths';
import type { Summary, Tags } from '../text/highlights';
import { type OptionTable, setting, type Words } from '../words';

const DEFAULT_LIMIT = 10;
const MAX_RETURNED = 4096;
const MAX_OLD_FILTERS = 4096;
/** Of a tag or a separator, which the reply may repeat for every word. */
const MAX_MARKUP_BYTES = 1024;
const DEFAULT_TAGS: Tags = { open: '<b>', close: '</b>' };
const DEFAULT_SUMMARY: Summary = { fragments: 3, words: 20, separator: '... ' };

const BAD_LIMIT = new ReplyError('LIMIT needs two numeric arguments');
const BAD_HIGHLIGHT = new ReplyError('Bad arguments for HIGHLIGHT');
const BAD_SUMMARY = new ReplyError('Bad arguments for SUMMARIZE');
const EMPTY_FILTER = new ReplyError('Numeric/Geo filter value/s cannot be empty');

/** What HIGHLIGHT and SUMMARIZE ask for a field. */
export interface Treatment {
  tags?: Tags;
  summary?: Summary;
}

/** FILTER or GEOFILTER, whose field is looked up once the dialect is known. */
interface OldFilter {
  readonly name: string;
  readonly type: FieldType;
  readonly hasEmptyValue: boolean;
  clause(field: Field): Clause;
}

/** The words of FT.SEARCH after its query. */
export class SearchRequest {
  readonly options: QueryOptions;
  offset = 0;
  limit: number;
  sortBy: string | undefined = undefined;
  isDescending = false;
  hasContent = true;
  hasScores = false;
  explainsScores = false;
  hasPayloads = false;
  hasSortKeys = false;
  /** RETURN: by each name in the reply, the field or path that it shows. */
  returned: Map<string, string> | undefined = undefined;
  readonly treatments = new Map<string, Treatment>();
  /** For the fields that `treatments` says nothing of. */
  readonly usualTreatment: Treatment = {};
  readonly oldFilters: OldFilter[] = [];

  constructor(
    words: Words,
    readonly index: SearchIndex,
  ) {
    this.options = new QueryOptions(index.engine.config);
    this.limit = Math.min(DEFAULT_LIMIT, index.engine.config.get('search-max-search-results'));
    const first = words.at - 1;
    while (!words.isAtEnd) {
      if (words.dispatch(OPTIONS, this) || this.options.read(words)) continue;
      const position = words.at - first;
      throw new ReplyError(`Unknown argument \`${words.text()}\` at position ${position} for <main>`);
    }
    if (this.explainsScores && !this.hasScores)
      throw new ReplyError('EXPLAINSCORE must be accompanied with WITHSCORES');
    if (this.isTreated) this.checkTreatments();
    this.options.refusesEmptyTags = this.sortBy === undefined || this.hasScores || this.isTreated;
    if (this.oldFilters.length > MAX_OLD_FILTERS)
      throw new ReplyError(`FILTER and GEOFILTER are limited to ${MAX_OLD_FILTERS} uses`);
    for (const filter of this.oldFilters) this.options.filters.push(new QueryNode(this.clauseOf(filter)));
  }

  get isTreated(): boolean {
    return this.treatments.size > 0 || Object.keys(this.usualTreatment).length > 0;
  }

  private checkTreatments(): void {
    const { isJson, allowsHighlights } = this.index.definition;
    if (isJson) this.checkJsonTreatments();
    if (!allowsHighlights)
      throw new ReplyError('Cannot use HIGHLIGHT/SUMMARIZE because NOOFSETS was specified at index level');
    for (const name of this.treatments.keys()) {
      if (this.index.field(name) || this.returned?.has(name) === false) continue;
      throw new ReplyError(
        this.returned ? `Property \`${name}\` is not in schema` : `No such property \`${name}\``,
      );
    }
  }

  private checkJsonTreatments(): void {
    if (!this.returned?.size)
      throw new ReplyError('HIGHLIGHT/SUMMARIZE on JSON indexes requires RETURN with explicit field names');
    const treatsAll = Object.keys(this.usualTreatment).length > 0;
    for (const [name, given] of this.returned) {
      const path = this.index.field(given)?.path ?? given;
      if (
        (treatsAll || this.treatments.has(name)) &&
        path.startsWith('$') &&
        !compileFieldPath(path).isSingleValued
      )
        throw new ReplyError(
          'HIGHLIGHT/SUMMARIZE is not supported for JSON fields with multi-value JSONPath',
        );
    }
  }

  private clauseOf({ name, type, hasEmptyValue, clause }: OldFilter): Clause {
    const field = this.index.field(name);
    const isStrict = this.options.dialect > 1;
    if (isStrict && hasEmptyValue) throw EMPTY_FILTER;
    if (field?.type === type) return clause(field);
    if (!isStrict) return { kind: 'none' };
    throw new ReplyError(
      field ? `Field is not a ${type.toLowerCase()} field, field: ${name}` : `Unknown Field '${name}'`,
    );
  }
}

function readLimit(request: SearchRequest, words: Words): void {
  const max = request.index.engine.config.get('search-max-search-results');
  if (words.remaining < 2) throw new ReplyError('LIMIT requires two arguments');
  request.offset = words.integer(BAD_LIMIT);
  request.limit = words.integer(BAD_LIMIT);
  if (request.limit === 0 && request.offset > 0)
    throw new ReplyError('The `offset` of the LIMIT must be 0 when `num` is 0');
  if (request.limit > max) throw new ReplyError(`LIMIT exceeds maximum of ${max}`);
  if (request.offset > max) throw new ReplyError(`OFFSET exceeds maximum of ${max}`);
  request.limit = Math.min(request.limit, max - request.offset);
}

function readSortBy(request: SearchRequest, words: Words): void {
  if (request.sortBy !== undefined) throw new ReplyError('Multiple SORTBY steps are not allowed');
  request.sortBy = words.text(new ReplyError('Bad SORTBY arguments'));
  request.isDescending = !words.take('ASC') && words.take('DESC');
  if (words.take('MAX')) throw new ReplyError('SORTBY MAX is not supported by FT.SEARCH');
}

function readReturn(request: SearchRequest, words: Words): void {
  const names = words.group('RETURN');
  request.returned = new Map();
  while (!names.isAtEnd) {
    const path = names.text();
    const isRenamed = names.take('AS');
    if (isRenamed && names.take('AS')) throw new ReplyError('Alias for RETURN cannot be `AS`');
    const name = isRenamed
      ? names.text(new ReplyError('RETURN path AS name - must be accompanied with NAME'))
      : path;
    if (!request.returned.has(name)) request.returned.set(name, path);
    if (request.returned.size > MAX_RETURNED)
      throw new ReplyError(`RETURN is limited to ${MAX_RETURNED} properties`);
  }
}

/** Those of the fields that FIELDS names, or else that of all fields. */
function readTreatments(
  { treatments, usualTreatment }: SearchRequest,
  words: Words,
  error: ReplyError,
): Treatment[] {
  const names = words.take('FIELDS') ? words.list(error) : [];
  for (const name of names) treatments.set(name, treatments.get(name) ?? {});
  return names.length > 0 ? names.map((name) => treatments.get(name) as Treatment) : [usualTreatment];
}

function readMarkup(words: Words, error: ReplyError): string {
  const text = words.text(error);
  if (text.length <= MAX_MARKUP_BYTES) return text;
  throw new ReplyError(`${error.message}: a tag or a separator is limited to ${MAX_MARKUP_BYTES} bytes`);
}

function readHighlight(request: SearchRequest, words: Words): void {
  const treatments = readTreatments(request, words, BAD_HIGHLIGHT);
  let tags = DEFAULT_TAGS;
  while (words.take('TAGS'))
    tags = { open: readMarkup(words, BAD_HIGHLIGHT), close: readMarkup(words, BAD_HIGHLIGHT) };
  for (const treatment of treatments) treatment.tags = tags;
}

function readSummarize(request: SearchRequest, words: Words): void {
  const treatments = readTreatments(request, words, BAD_SUMMARY);
  const summary = { ...DEFAULT_SUMMARY };
  for (;;) {
    if (words.take('FRAGS')) summary.fragments = words.integer(BAD_SUMMARY);
    else if (words.take('LEN')) summary.words = words.integer(BAD_SUMMARY);
    else if (words.take('SEPARATOR')) summary.separator = readMarkup(words, BAD_SUMMARY);
    else break;
  }
  for (const treatment of treatments) treatment.summary = summary;
}

/** An empty one is 0. */
function numberOf(text: string, error: string): number {
  const value = text === '' ? 0 : parseDoubleText(text);
  if (Number.isNaN(value)) throw new ReplyError(error);
  return value;
}

function readFilter({ oldFilters }: SearchRequest, words: Words): void {
  if (words.remaining < 3) throw new ReplyError('FILTER requires 3 arguments');
  const [name, low, high] = [words.text(), words.text(), words.text()];
  const [excludesMin, excludesMax] = [low.startsWith('('), high.startsWith('(')];
  const [minText, maxText] = [low.slice(Number(excludesMin)), high.slice(Number(excludesMax))];
  const min = numberOf(minText, `Bad lower range: ${minText}`);
  const max = numberOf(maxText, `Bad upper range: ${maxText}`);
  oldFilters.push({
    name,
    type: FieldType.Numeric,
    hasEmptyValue: low === '' || high === '',
    clause: (field) => ({ kind: 'range', field, interval: { min, max, excludesMin, excludesMax } }),
  });
}

function readGeoFilter({ oldFilters }: SearchRequest, words: Words): void {
  if (words.remaining < 5) throw new ReplyError('GEOFILTER requires 5 arguments');
  const name = words.text();
  const texts = [words.text(), words.text(), words.text()];
  const [longitude, latitude, radius] = ['lon', 'lat', 'radius'].map((what, i) =>
    numberOf(texts[i], `Bad arguments for <${what}>: Could not convert argument to expected type`),
  );
  const unit = words.text();
  if (!isUnit(unit)) throw new ReplyError(`Unknown distance unit ${unit}`);
  oldFilters.push({
    name,
    type: FieldType.Geo,
    hasEmptyValue: texts.includes(''),
    clause: (field) => ({ kind: 'radius', field, circle: circleOf(longitude, latitude, radius, unit) }),
  });
}

const OPTIONS: OptionTable<SearchRequest> = {
  LIMIT: readLimit,
  SORTBY: readSortBy,
  RETURN: readReturn,
  HIGHLIGHT: readHighlight,
  SUMMARIZE: readSummarize,
  FILTER: readFilter,
  GEOFILTER: readGeoFilter,
  NOCONTENT: setting<SearchRequest>({ hasContent: false }),
  WITHSCORES: setting<SearchRequest>({ hasScores: true }),
  EXPLAINSCORE: setting<SearchRequest>({ explainsScores: true }),
  WITHPAYLOADS: setting<SearchRequest>({ hasPayloads: true }),
  WITHSORTKEYS: setting<SearchRequest>({ hasSortKeys: true }),
  ADDSCORES() {
    throw new ReplyError('ADDSCORES is not supported on FT.SEARCH');
  },
};
