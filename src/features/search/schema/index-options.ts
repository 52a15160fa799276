import { ReplyError } from '../../../base/errors';
import { parseDoubleText } from '../../../base/numbers/double';
import { findLanguage, UNSUPPORTED_LANGUAGE } from '../text/languages';
import { lowerCase } from '../text/letters';
import { type OptionTable, setting, type Words } from '../words';
import { Definition, NARROW_TEXT_FIELDS } from './definition';
import { readFields } from './field-options';

const MAX_IDLE_SECONDS = 2 ** 40;

export function readLanguage(words: Words, unknown: string): string {
  const language = findLanguage(words.text('LANGUAGE'));
  if (!language) throw new ReplyError(unknown);
  if (language === UNSUPPORTED_LANGUAGE)
    throw new ReplyError(`${unknown}: Mayfly has no stemmer for ${language}`);
  return language;
}

const OPTIONS: OptionTable<Definition> = {
  ON(definition, words, name) {
    const type = words.text(name);
    if (!/^(HASH|JSON)$/i.test(type)) throw new ReplyError(`Invalid rule type: ${type}`);
    definition.isJson = type.toUpperCase() === 'JSON';
  },
  PREFIX(definition, words, name) {
    const prefixes = words.list(name);
    definition.prefixes = prefixes.length > 0 ? prefixes : [''];
  },
  FILTER(definition, words, name) {
    definition.filter = words.text(name);
  },
  LANGUAGE(definition, words) {
    definition.language = readLanguage(words, 'Invalid language');
  },
  LANGUAGE_FIELD(definition, words, name) {
    definition.languageField = words.text(name);
  },
  SCORE(definition, words, name) {
    definition.score = parseDoubleText(words.text(name));
    if (!(definition.score >= 0 && definition.score <= 1)) throw new ReplyError('Invalid score');
  },
  SCORE_FIELD(definition, words, name) {
    definition.scoreField = words.text(name);
  },
  PAYLOAD_FIELD(definition, words, name) {
    definition.payloadField = words.text(name);
  },
  TEMPORARY(definition, words, name) {
    definition.idleMs = words.integer(name, 0, MAX_IDLE_SECONDS) * 1000;
  },
  STOPWORDS(definition, words, name) {
    definition.stopWords = [...new Set(words.list(name).map(lowerCase))].sort();
  },
  INDEXALL(definition, words, name) {
    const choice = words.text(name).toUpperCase();
    if (choice !== 'ENABLE' && choice !== 'DISABLE')
      throw new ReplyError('Invalid argument for `INDEXALL`, use ENABLE/DISABLE');
    definition.indexesAll = choice === 'ENABLE';
  },
  NOOFFSETS: setting<Definition>({ keepsPositions: false, allowsHighlights: false }),
  NOHL: setting<Definition>({ allowsHighlights: false }),
  NOFIELDS: setting<Definition>({ keepsFields: false }),
  NOFREQS: setting<Definition>({ keepsFrequencies: false }),
  MAXTEXTFIELDS: setting<Definition>({ isWide: true }),
  SKIPINITIALSCAN: setting<Definition>({ skipsInitialScan: true }),
  ASYNC: setting<Definition>({ isAsync: true }),
  NOSCOREIDX: setting<Definition>({}),
};

/** The words of FT.CREATE, from the index's name on. */
export function readDefinition(words: Words): Definition {
  const definition = new Definition(words.text());
  while (words.dispatch(OPTIONS, definition));
  if (!words.take('SCHEMA'))
    throw new ReplyError(words.isAtEnd ? 'No schema found' : `Unknown argument \`${words.text()}\``);
  definition.fields.push(...readFields(words, definition));
  definition.isWide ||= definition.keepsFields && definition.textFields.length > NARROW_TEXT_FIELDS;
  return definition;
}
