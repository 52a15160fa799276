import { Flag } from '../../../engine/command';
import { lazyCommand, lazySubcommand } from '../../../engine/modules/lazy';

const STEPS =
  '[LOAD count field [field ...]] [GROUPBY count property [property ...]] ' +
  '[REDUCE function count [argument [argument ...]] [AS name]] [APPLY expression AS name] [FILTER expression] ' +
  '[SORTBY count property [property ...] [MAX count]] [LIMIT offset count] ' +
  '[PARAMS count name value [name value ...]] [TIMEOUT milliseconds]';

export const aggregate = lazyCommand({
  syntax:
    `FT.AGGREGATE index query [VERBATIM] [SCORER scorer] [ADDSCORES] [WITHCOUNT] ${STEPS} ` +
    '[WITHCURSOR [COUNT count] [MAXIDLE milliseconds]] [FORMAT <STRING | EXPAND>] [DIALECT dialect]',
  summary: 'Groups, computes on and sorts the documents that match a query.',
  flags: Flag.ReadOnly,
});

export const cursorRead = lazySubcommand({
  syntax: 'FT.CURSOR READ index cursor [COUNT count]',
  summary: 'Returns the next rows of an aggregation.',
  flags: Flag.ReadOnly,
});

export const cursorDel = lazySubcommand({
  syntax: 'FT.CURSOR DEL index cursor',
  summary: 'Ends a cursor.',
  flags: Flag.ReadOnly,
});

export const cursorGc = lazySubcommand({
  syntax: 'FT.CURSOR GC index [cursor]',
  summary: 'Returns 0, since idle cursors end by themselves.',
  flags: Flag.ReadOnly,
});

export const hybrid = lazyCommand({
  syntax:
    'FT.HYBRID index SEARCH query [SCORER scorer] [YIELD_SCORE_AS name] VSIM field parameter ' +
    '[KNN count K k [EF_RUNTIME effort] | RANGE count RADIUS radius [EPSILON epsilon]] ' +
    `[COMBINE <RRF | LINEAR> count [option value ...]] [NOSORT] [EXPLAINSCORE] ${STEPS}`,
  summary: 'Ranks documents by a text query and a vector query together.',
  flags: Flag.ReadOnly,
});
