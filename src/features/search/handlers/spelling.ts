import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { SearchIndex } from '../indexing/search-index';
import { Budget } from '../query/budget';
import { QueryOptions } from '../query/options';
import { parseQuery } from '../query/query';
import { ALL_FIELDS, type FieldMask } from '../schema/definition';
import type { Search } from '../search';
import { keepDocs } from '../storage/doc-lists';
import { NO_ID } from '../storage/names';
import { lowerCase } from '../text/letters';
import { FuzzyPattern, MAX_PATTERN_BYTES } from '../text/patterns';
import { Words } from '../words';

const MAX_DISTANCE = 4;
const BAD_DISTANCE = new ReplyError(
  `bad distance given, distance must be a natural number between 1 to ${MAX_DISTANCE}`,
);

/** A word, and the share of the documents that have it. */
type Suggestion = readonly [word: string, score: number];

class SpellCheck {
  readonly options: QueryOptions;
  private distance = 1;
  private readonly included = new Set<string>();
  private readonly excluded = new Set<string>();
  private readonly budget: Budget;
  private readonly documentCount: number;

  constructor(
    private readonly index: SearchIndex,
    words: Words,
    private readonly search: Search,
  ) {
    this.options = new QueryOptions(search.config);
    this.budget = new Budget(search.engine.clock, this.options.timeoutMs);
    while (!words.isAtEnd) {
      if (words.take('DISTANCE')) this.distance = words.integer(BAD_DISTANCE, 1, MAX_DISTANCE);
      else if (words.take('TERMS')) this.readTerms(words);
      else if (!this.options.read(words)) throw new ReplyError(`Unknown argument \`${words.text()}\``);
    }
    this.documentCount = index.liveCount;
  }

  /** Undefined for a word that is spelled well. */
  suggestionsFor(word: string, fields: FieldMask): Suggestion[] | undefined {
    const { terms } = this.index.contents.text;
    const isKnown = this.countOf(terms.find(Slice.of(word)), ALL_FIELDS) > 0;
    if (isKnown || this.excluded.has(word) || this.index.contents.text.stopWords.has(word)) return undefined;
    if (word.length > MAX_PATTERN_BYTES) return [];
    const pattern = new FuzzyPattern(word, this.distance);
    const scores = new Map<string, number>();
    for (const id of terms.matching(pattern, this.budget.step)) {
      if (this.countOf(id, fields) > 0)
        scores.set(terms.nameOf(id).toString(), this.countOf(id, ALL_FIELDS) / this.documentCount);
    }
    for (const other of this.included) {
      this.budget.step();
      if (!scores.has(other) && pattern.test(Slice.of(lowerCase(other)))) scores.set(other, 0);
    }
    return [...scores].sort((a, b) => b[1] - a[1]);
  }

  private readTerms(words: Words): void {
    if (words.remaining < 2) throw new ReplyError('TERM arg is given but no TERM params comes after');
    const isIncluded = words.take('INCLUDE');
    if (!isIncluded && !words.take('EXCLUDE'))
      throw new ReplyError('bad format, exlude/include operation was not given');
    const name = words.text();
    const terms = this.search.dictionaries.words(name);
    if (!terms) throw new ReplyError(`Dict does not exist: ${name}`);
    this.budget.spend(terms.length);
    for (const term of terms) {
      if (isIncluded) this.included.add(term);
      else this.excluded.add(lowerCase(term));
    }
  }

  /** Of live documents. */
  private countOf(id: number, fields: FieldMask): number {
    const { liveness, contents } = this.index;
    if (id === NO_ID) return 0;
    if (!liveness && fields === ALL_FIELDS) return contents.text.terms.countOf(id);
    const { docs } = contents.text.terms.read(id, fields, undefined);
    this.budget.spend(docs.length);
    return (liveness ? keepDocs(docs, liveness) : docs).length;
  }
}

function writeInPairs(reply: ReplyWriter, found: readonly [string, Suggestion[]][]): void {
  reply.array(found.length);
  for (const [word, suggestions] of found) {
    reply.array(3);
    reply.simple('TERM');
    reply.text(word);
    reply.array(suggestions.length);
    for (const [other, score] of suggestions) {
      reply.array(2);
      reply.double(score);
      reply.text(other);
    }
  }
}

function writeInMaps(reply: ReplyWriter, found: readonly [string, Suggestion[]][]): void {
  reply.map(1);
  reply.simple('results');
  reply.map(found.length);
  for (const [word, suggestions] of found) {
    reply.text(word);
    reply.array(suggestions.length);
    for (const [other, score] of suggestions) {
      reply.map(1);
      reply.text(other);
      reply.double(score);
    }
  }
}

export function spellCheck(client: Client, args: Args, search: Search): void {
  const index = search.open(client, args.text(1));
  const check = new SpellCheck(index, new Words(args, 3), search);
  const found: [string, Suggestion[]][] = [];
  parseQuery(index, args.text(2), check.options).forEach(({ clause, fields }) => {
    const suggestions = clause.kind === 'term' && check.suggestionsFor(clause.text, fields);
    if (suggestions) found.push([clause.text, suggestions]);
  });
  (client.reply.protocol === 3 ? writeInMaps : writeInPairs)(client.reply, found);
}
