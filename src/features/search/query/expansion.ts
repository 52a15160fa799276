import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { SearchIndex } from '../indexing/search-index';
import { SOUND_MARK, STEM_MARK, SYNONYM_MARK } from '../indexing/text-index';
import { ALL_FIELDS, type Field, type FieldMask, maskOf, NO_FIELDS } from '../schema/definition';
import { CHINESE, soundOf, stemOf } from '../text/languages';
import type { Budget } from './budget';
import { QueryNode, termNode } from './nodes';

export const EXPANDERS = ['DEFAULT', 'SBSTEM', 'SYNONYM', 'PHONETIC'] as const;

export type Expander = (typeof EXPANDERS)[number];

const NOT_PHONETIC = new ReplyError('field does not support phonetics');

/** Puts in the place of each word a union of it with its synonyms, its sound and its stem. */
export class Expansion {
  private readonly stemmed: FieldMask;
  private readonly phonetic: FieldMask;

  constructor(
    private readonly index: SearchIndex,
    private readonly language: string,
    private readonly expander: Expander,
    private readonly budget: Budget,
  ) {
    const { fields } = index.definition;
    const those = (test: (field: Field) => boolean): FieldMask =>
      fields.reduce((mask, field) => (test(field) ? mask | maskOf(field) : mask), NO_FIELDS);
    this.stemmed = those(({ isStemmed }) => isStemmed);
    this.phonetic = those(({ isPhonetic }) => isPhonetic);
  }

  of(node: QueryNode, isPhonetic = node.isPhonetic): QueryNode {
    const { clause, children } = node;
    if (node.isVerbatim || clause.kind === 'phrase' || clause.kind === 'tag') return node;
    if (clause.kind === 'term') return clause.text === '' ? node : this.ofWord(node, clause.text, isPhonetic);
    for (let i = 0; i < children.length; i++)
      children[i] = this.of(children[i], children[i].isPhonetic ?? isPhonetic);
    return node;
  }

  private uses(expander: Expander): boolean {
    return this.expander === 'DEFAULT' || this.expander === expander;
  }

  private ofWord(node: QueryNode, word: string, isPhonetic: boolean | undefined): QueryNode {
    this.budget.step();
    const union = new QueryNode({ kind: 'union' }, [node]);
    union.fields = node.fields;
    const add = (text: string, fields = node.fields): void => {
      union.children.push(new QueryNode({ kind: 'term', text, isExpansion: true }).limitTo(fields));
    };
    if (this.uses('SYNONYM'))
      for (const group of this.index.definition.synonyms.get(word) ?? []) add(SYNONYM_MARK + group);

    const hasSounds = (node.fields & this.phonetic) !== NO_FIELDS;
    if (node.isPhonetic !== undefined && !hasSounds) throw NOT_PHONETIC;
    if (this.uses('PHONETIC') && hasSounds && isPhonetic !== false) add(SOUND_MARK + soundOf(word));

    const stemFields = node.fields === ALL_FIELDS ? ALL_FIELDS : node.fields & this.stemmed;
    if (this.language === CHINESE) this.addSegments(union, word);
    else if (this.uses('SBSTEM') && stemFields !== NO_FIELDS) {
      const stem = stemOf(word, this.language);
      add(STEM_MARK + stem, stemFields);
      if (stem !== word) add(stem, stemFields);
    }
    return union.children.length > 1 ? union : node;
  }

  private addSegments(union: QueryNode, text: string): void {
    const words: QueryNode[] = [];
    this.index.contents.text.tokenizer.split(Slice.of(text), CHINESE, (word) =>
      words.push(termNode(word.toString())),
    );
    if (words.length > 1)
      union.children.push(new QueryNode({ kind: 'intersection' }, words).limitTo(union.fields));
  }
}
