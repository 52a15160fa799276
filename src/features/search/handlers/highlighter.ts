import { Slice } from '../../../base/bytes/slice';
import type { SearchIndex } from '../indexing/search-index';
import type { Source } from '../indexing/source';
import type { Matches } from '../plans/matches';
import { classicIdf } from '../plans/scorers';
import { type Field, NOT_TEXT } from '../schema/definition';
import { headOf, highlight, type Mark, NO_TAGS, summarize } from '../text/highlights';
import type { Treatment } from './search-request';

/** Marks a query's words in the fields of its results. It reads the text again, so the index keeps no offsets for it. */
export class Highlighter {
  private readonly index: SearchIndex;

  constructor(private readonly matches: Matches) {
    this.index = matches.index;
  }

  apply(source: Source, name: string, text: string, { tags, summary }: Treatment): string {
    const field = this.index.field(name);
    const marks = field && field.textId !== NOT_TEXT ? this.marksIn(source, field, text) : [];
    if (marks.length === 0) return summary && !tags ? headOf(text, summary) : text;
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
