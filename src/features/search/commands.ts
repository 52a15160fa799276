import { Flag } from '../../engine/command';
import { lazyCommand, lazySubcommand } from '../../engine/modules/lazy';

const WRITE = Flag.Write | Flag.DenyOom;

export const create = lazyCommand({
  syntax:
    'FT.CREATE index [ON <HASH | JSON>] [PREFIX count prefix [prefix ...]] [FILTER filter] [LANGUAGE language] ' +
    '[LANGUAGE_FIELD attribute] [SCORE score] [SCORE_FIELD attribute] [PAYLOAD_FIELD attribute] [MAXTEXTFIELDS] ' +
    '[TEMPORARY seconds] [NOOFFSETS] [NOHL] [NOFIELDS] [NOFREQS] [STOPWORDS count [word [word ...]]] ' +
    '[SKIPINITIALSCAN] [INDEXALL <ENABLE | DISABLE>] SCHEMA identifier type [option [option ...]]',
  summary: 'Creates an index of hashes or JSON documents.',
  flags: WRITE,
});

export const alter = lazyCommand({
  syntax: 'FT.ALTER index [SKIPINITIALSCAN] SCHEMA ADD identifier [option [option ...]]',
  summary: 'Adds fields to an index.',
  flags: WRITE,
});

export const dropIndex = lazyCommand({
  syntax: 'FT.DROPINDEX index [DD]',
  summary: 'Deletes an index, and with DD its documents.',
  flags: Flag.Write | Flag.CrossDatabase,
  categories: ['search', 'dangerous'],
});

export const drop = lazyCommand({
  syntax: 'FT.DROP index [KEEPDOCS]',
  summary: 'Deletes an index, and without KEEPDOCS its documents.',
  flags: Flag.Write | Flag.CrossDatabase,
  categories: ['search', 'dangerous'],
});

export const search = lazyCommand({
  syntax:
    'FT.SEARCH index query [NOCONTENT] [VERBATIM] [NOSTOPWORDS] [WITHSCORES] [WITHPAYLOADS] [WITHSORTKEYS] ' +
    '[FILTER attribute min max] [GEOFILTER attribute longitude latitude radius unit] [INKEYS count name [name ...]] ' +
    '[INFIELDS count attribute [attribute ...]] [RETURN count identifier [identifier ...]] ' +
    '[SUMMARIZE [FIELDS count attribute [attribute ...]] [FRAGS count] [LEN words] [SEPARATOR separator]] ' +
    '[HIGHLIGHT [FIELDS count attribute [attribute ...]] [TAGS open close]] [SLOP slop] [TIMEOUT milliseconds] ' +
    '[INORDER] [LANGUAGE language] [EXPANDER expander] [SCORER scorer] [EXPLAINSCORE] [PAYLOAD payload] ' +
    '[SORTBY attribute [ASC | DESC]] [LIMIT offset count] [PARAMS count name value [name value ...]] ' +
    '[FORMAT <STRING | EXPAND>] [DIALECT dialect]',
  summary: 'Returns the documents that match a query.',
  flags: Flag.ReadOnly,
});

export const get = lazyCommand({
  syntax: 'FT.GET index document',
  summary: 'Returns the fields of a document that an index holds.',
  flags: Flag.ReadOnly,
});

export const mget = lazyCommand({
  syntax: 'FT.MGET index document [document ...]',
  summary: 'Returns the fields of several documents that an index holds.',
  flags: Flag.ReadOnly,
});

export const del = lazyCommand({
  syntax: 'FT.DEL index document [DD]',
  summary: 'Deletes the key of a document that an index holds.',
  flags: Flag.Write | Flag.CrossDatabase,
});

export const spellCheck = lazyCommand({
  syntax:
    'FT.SPELLCHECK index query [DISTANCE distance] [TERMS <INCLUDE | EXCLUDE> dictionary] ' +
    '[PARAMS count name value [name value ...]] [DIALECT dialect]',
  summary: 'Suggests words for those of a query that no document has.',
  flags: Flag.ReadOnly,
});

export const profile = lazyCommand({
  syntax: 'FT.PROFILE index <SEARCH | AGGREGATE | HYBRID> [LIMITED] QUERY query [option [option ...]]',
  summary: 'Runs a query, and tells where its time went.',
  flags: Flag.ReadOnly,
});

export const explain = lazyCommand({
  syntax: 'FT.EXPLAIN index query [option [option ...]]',
  summary: 'Returns how a query is read.',
  flags: Flag.ReadOnly,
});

export const explainCli = lazyCommand({
  syntax: 'FT.EXPLAINCLI index query [option [option ...]]',
  summary: 'Returns how a query is read, as a list of lines.',
  flags: Flag.ReadOnly,
});

export const info = lazyCommand({
  syntax: 'FT.INFO index',
  summary: 'Returns the definition of an index, its size and its failures.',
  flags: Flag.ReadOnly,
});

export const list = lazyCommand({
  syntax: 'FT._LIST',
  summary: 'Returns the names of the indexes.',
  flags: Flag.ReadOnly,
  categories: ['search', 'admin'],
});

export const tagVals = lazyCommand({
  syntax: 'FT.TAGVALS index attribute',
  summary: 'Returns the tags that a field has in any document.',
  flags: Flag.ReadOnly,
  categories: ['search', 'dangerous'],
});

export const aliasAdd = lazyCommand({
  syntax: 'FT.ALIASADD alias index',
  summary: 'Gives an index another name.',
  flags: WRITE,
});

export const aliasUpdate = lazyCommand({
  syntax: 'FT.ALIASUPDATE alias index',
  summary: 'Points an alias at an index, whether or not it was in use.',
  flags: WRITE,
});

export const aliasDel = lazyCommand({
  syntax: 'FT.ALIASDEL alias',
  summary: 'Deletes an alias.',
  flags: Flag.Write,
});

export const aliasList = lazyCommand({
  syntax: 'FT.ALIASLIST index',
  summary: 'Returns the aliases of an index.',
  flags: Flag.ReadOnly,
});

export const synUpdate = lazyCommand({
  syntax: 'FT.SYNUPDATE index group [SKIPINITIALSCAN] term [term ...]',
  summary: 'Adds terms to a group of synonyms.',
  flags: WRITE,
});

export const synDump = lazyCommand({
  syntax: 'FT.SYNDUMP index',
  summary: 'Returns each term that has synonyms, with its groups.',
  flags: Flag.ReadOnly,
});

export const configGet = lazySubcommand({
  syntax: 'FT.CONFIG GET option',
  summary: 'Returns a setting of search by its old name, or all for `*`.',
  flags: Flag.ReadOnly,
  categories: ['search', 'admin'],
});

export const configSet = lazySubcommand({
  syntax: 'FT.CONFIG SET option value',
  summary: 'Changes a setting of search by its old name.',
  categories: ['search', 'admin'],
});

export const configHelp = lazySubcommand({
  syntax: 'FT.CONFIG HELP option',
  summary: 'Describes a setting of search, or all for `*`.',
  flags: Flag.ReadOnly,
  categories: ['search', 'admin'],
});
