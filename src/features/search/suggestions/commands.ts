import { Flag } from '../../../engine/command';
import { lazyCommand } from '../../../engine/modules/lazy';

export const sugadd = lazyCommand({
  syntax: 'FT.SUGADD key string score [INCR] [PAYLOAD payload]',
  summary: 'Adds a suggestion, or changes its score.',
  flags: Flag.Write | Flag.DenyOom,
});

export const sugget = lazyCommand({
  syntax: 'FT.SUGGET key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [TRIM] [MAX count]',
  summary: 'Returns the best suggestions that start with a prefix.',
  flags: Flag.ReadOnly,
});

export const sugdel = lazyCommand({
  syntax: 'FT.SUGDEL key string',
  summary: 'Deletes a suggestion.',
  flags: Flag.Write,
});

export const suglen = lazyCommand({
  syntax: 'FT.SUGLEN key',
  summary: 'Returns the number of suggestions.',
  flags: Flag.ReadOnly,
});
