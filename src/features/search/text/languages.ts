import { toByteString } from '../../../base/bytes/byte-string';
import { once } from '../../../base/once';
import { asUnicode } from './letters';

/** A snapshot gives a language by its place here. */
export const LANGUAGES =
  `english arabic basque catalan chinese danish dutch finnish french german greek hindi hungarian
  italian indonesian irish lithuanian nepali norwegian portuguese romanian russian spanish swedish tamil turkish armenian
  serbian yiddish tagalog malay`.split(/\s+/);

export const DEFAULT_LANGUAGE = 'english';
/** It is cut into words by a dictionary, and has no stems. */
export const CHINESE = 'chinese';

/** Redis has a stemmer for it, and neither library does. */
export const UNSUPPORTED_LANGUAGE = 'yiddish';

const WITHOUT_STEMS = new Set([CHINESE, UNSUPPORTED_LANGUAGE, 'tagalog']);
/** No word is longer, and the libraries take more than linear time. */
const MAX_WORD_BYTES = 128;
const SOUND_LETTERS = 4;
const SEGMENTED_CHARACTERS = /[\s\S]{1,512}/gu;

type Stemmer = (word: string) => string;

function loadStemmer(language: string): Stemmer {
  const snowball = require('snowball-stemmers');
  if (!snowball.algorithms().includes(language)) return require('./newer-stemmers').STEMMERS[language];
  const stemmer: { stem: Stemmer } = snowball.newStemmer(language);
  return (word) => stemmer.stem(word);
}

// Each is slow to load.
const metaphone = once((): ((word: string) => string[]) => require('double-metaphone'));
const segmenter = once(() => new Intl.Segmenter('zh', { granularity: 'word' }));
const stemmers = new Map(LANGUAGES.map((name) => [name, once(() => loadStemmer(name))]));

/** Undefined for a name that Redis does not know. */
export function findLanguage(name: string): string | undefined {
  return LANGUAGES.find((it) => it === name.toLowerCase());
}

/** The word is in lower case. */
export function stemOf(word: string, language: string): string {
  if (word.length > MAX_WORD_BYTES || WITHOUT_STEMS.has(language)) return word;
  const stemmer = (stemmers.get(language) as () => Stemmer)();
  return asUnicode(word, stemmer) ?? word;
}

/** The start of its Double Metaphone code. It is empty for a word with no Latin letters. */
export function soundOf(word: string): string {
  return asUnicode(word.slice(0, MAX_WORD_BYTES), (it) => metaphone()(it)[0].slice(0, SOUND_LETTERS)) ?? '';
}

/** Cuts UTF-8 into pieces that add up to it, and says which of them are words. */
export function* segmentsOf(text: string): Generator<[piece: string, isWord: boolean]> {
  for (const [part] of Buffer.from(text, 'latin1').toString().matchAll(SEGMENTED_CHARACTERS)) {
    for (const { segment, isWordLike } of segmenter().segment(part))
      yield [toByteString(segment), !!isWordLike];
  }
}
