import { Slice } from '../../../base/bytes/slice';
import { plain, type Value } from '../expressions/value';
import type { SearchIndex } from '../indexing/search-index';
import type { Source } from '../indexing/source';
import type { Matches } from '../plans/matches';
import { classicIdf } from '../plans/scorers';
import { type Field, NOT_TEXT } from '../schema/definition';
import { headOf, highlight, type Mark, NO_TAGS, summarize } from '../text/highlights';
import type { Treatment } from './search-request';

/** An array is loaded as JSON, which marks would spoil. */
function holdsOneText(source: Source, field: Field | undefined): boolean {
  return (
    !!field && field.textId !== NOT_TEXT && source.texts(field)?.[0]?.toString() === source.at(field.path)
  );
}

/** Marks a query's words in the fields of its results. It reads the text again, so the index keeps no offsets for it. */
export class Highlighter {
  private readonly index: SearchIndex;

  constructor(private readonly matches: Matches) {
    this.index = matches.index;
  }

  apply(source: Source, field: Field | undefined, value: Value, { tags, summary }: Treatment): Value {
    const text = plain(value);
    if (typeof text !== 'string' || (this.index.definition.isJson && !holdsOneText(source, field)))
      return value;
    const marks = field && field.textId !== NOT_TEXT ? this.marksIn(source, field, text) : [];
    if (marks.length === 0) return summary && !tags ? headOf(text, summary) : value;
    return summary
      ? summarize(text, marks, summary, tags ?? NO_TAGS)
      : highlight(text, marks, tags ?? NO_TAGS);
  }

  private marksIn(source: Source, field: Field, value: string): Mark[] {
    const { text, documents } = this.index.contents;
    const { terms: sought } = this.matches.plan;
    const language = this.index.languageOf(source);
    const marks: Mark[] = [];
    let position = 0;
    text.tokenizer.split(Slice.of(value), language, (word, start, end) => {
      const terms = text.termsOf(word, field, language);
      if (terms.length > 0) position++;
      const term = terms.find((id) => sought.has(id));
      if (term !== undefined)
        marks.push({ start, end, position, term, worth: classicIdf(text.terms.countOf(term), documents) });
    });
    return marks;
  }
}
