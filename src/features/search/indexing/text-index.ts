import { Slice } from '../../../base/bytes/slice';
import type { SearchConfig } from '../host';
import type { Definition, Field } from '../schema/definition';
import { NO_ID } from '../storage/names';
import { soundOf, stemOf } from '../text/languages';
import { DEFAULT_STOP_WORDS, Tokenizer } from '../text/tokenizer';
import { Link, type Terms } from './terms';

/** What derived terms start with. Queries and FT.EXPLAIN show them so. */
export const STEM_MARK = '+';
export const SOUND_MARK = '<';
export const SYNONYM_MARK = '~';

const STEM_WEIGHT = 0.2;

export interface FieldTexts {
  readonly field: Field;
  readonly texts: readonly Slice[];
}

/** Turns the TEXT fields of documents into terms: each word, and its stem, its sound and its groups of synonyms. */
export class TextIndex {
  readonly tokenizer: Tokenizer = new Tokenizer();
  readonly stopWords: ReadonlySet<string>;
  /** Of the last document: its words, each counted by its field's weight. */
  length = 0;
  private hasStopTerms = false;
  private field!: Field;
  private language = '';
  private frequency = 1;
  private stemFrequency = 1;
  private minStemBytes = 0;

  constructor(
    readonly terms: Terms,
    private readonly definition: Definition,
    private readonly config: SearchConfig,
  ) {
    this.stopWords = new Set(definition.stopWords ?? DEFAULT_STOP_WORDS);
  }

  set(doc: number, content: readonly FieldTexts[], language: string): void {
    if (!this.hasStopTerms && content.length > 0) this.holdStopWords();
    this.length = 0;
    this.language = language;
    this.minStemBytes = this.config.get('search-min-stem-len');
    this.terms.replace(doc, () => {
      for (const { field, texts } of content) this.noteField(field, texts);
    });
  }

  /** The ids of the terms that a word of an indexed document is found by. A stop word has none. */
  termsOf(word: Slice, field: Field, language: string): number[] {
    const { terms } = this;
    const id = terms.find(word);
    if (id === NO_ID) return [];
    const text = word.toString();
    const derived = this.equalsOf(text, field).map((term) => terms.find(Slice.of(term)));
    if (field.isStemmed && word.length >= this.config.get('search-min-stem-len')) {
      const link = language === this.definition.language ? terms.linkOf(id) : Link.Unknown;
      if (link > 0) derived.push(link - 1);
      else if (link !== Link.OwnStem) derived.push(terms.find(Slice.of(STEM_MARK + stemOf(text, language))));
    }
    return [id, ...derived];
  }

  /** As terms that never go, a stop word costs no look-up of its own. */
  private holdStopWords(): void {
    for (const word of this.stopWords) this.terms.hold(this.terms.intern(Slice.of(word), Link.StopWord));
    this.hasStopTerms = true;
  }

  private noteField(field: Field, texts: readonly Slice[]): void {
    const { terms } = this;
    this.field = field;
    this.frequency = Math.max(1, Math.trunc(field.weight));
    this.stemFrequency = Math.max(1, Math.trunc(field.weight * STEM_WEIGHT));
    terms.noteField(field.textId);
    for (let i = 0; i < texts.length; i++) {
      if (i > 0) terms.noteGap(this.config.get('search-multi-text-slop') - 1);
      if (texts[i].length > 0) this.tokenizer.split(texts[i], this.language, this.noteWord);
      else if (field.indexesEmpty) this.count(terms.intern(texts[i], Link.Derived));
    }
  }

  private readonly noteWord = (word: Slice): void => {
    const { terms, field } = this;
    const id = terms.intern(word);
    const link = terms.linkOf(id);
    if (link === Link.StopWord) return;
    this.count(id);
    if (field.isStemmed && word.length >= this.minStemBytes) this.noteStem(id, link, word);
    if (!field.isPhonetic && this.definition.synonyms.size === 0) return;
    for (const term of this.equalsOf(word.toString(), field))
      terms.noteAlso(this.derive(term), this.frequency);
  };

  /** A word's groups of synonyms, and its sound. */
  private equalsOf(word: string, { isPhonetic }: Field): string[] {
    const terms = [...(this.definition.synonyms.get(word) ?? [])].map((group) => SYNONYM_MARK + group);
    const sound =
      isPhonetic && word.length >= this.config.get('search-min-phonetic-term-len') && soundOf(word);
    return sound ? [...terms, SOUND_MARK + sound] : terms;
  }

  private count(id: number): void {
    this.terms.noteWord(id, this.frequency);
    this.length += this.frequency;
  }

  private noteStem(id: number, link: number, word: Slice): void {
    const isUsual = this.language === this.definition.language && link !== Link.Derived;
    let stem = link > 0 ? link - 1 : NO_ID;
    if (!isUsual || link === Link.Unknown) {
      const text = word.toString();
      const stemText = stemOf(text, this.language);
      stem = stemText === text ? NO_ID : this.derive(STEM_MARK + stemText);
      if (isUsual) this.terms.linkToStem(id, stem);
    }
    if (stem !== NO_ID) this.terms.noteAlso(stem, this.stemFrequency);
  }

  private derive(term: string): number {
    return this.terms.intern(Slice.of(term), Link.Derived);
  }
}
