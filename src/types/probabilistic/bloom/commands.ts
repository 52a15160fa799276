import { lazyCommand } from '../../../engine/modules/lazy';
import { traitsOf, UNCACHED } from '../traits';

const { create, add, rebuild, lookUp, describe } = traitsOf('bloom');

export const bfReserve = lazyCommand({
  syntax: 'BF.RESERVE key error_rate capacity [EXPANSION expansion] [NONSCALING]',
  summary: 'Makes an empty Bloom filter.',
  ...create,
});

export const bfAdd = lazyCommand({
  syntax: 'BF.ADD key item',
  summary: 'Adds an item to a Bloom filter, and returns whether it was surely new.',
  ...add,
});

export const bfMadd = lazyCommand({
  syntax: 'BF.MADD key item [item ...]',
  summary: 'Adds items to a Bloom filter, and returns for each whether it was surely new.',
  ...add,
});

export const bfInsert = lazyCommand({
  syntax:
    'BF.INSERT key [CAPACITY capacity] [ERROR error] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item [item ...]',
  summary: 'Like BF.MADD, with options for a filter that it makes.',
  ...add,
});

export const bfExists = lazyCommand({
  syntax: 'BF.EXISTS key item',
  summary: 'Returns whether an item may have been added to a Bloom filter.',
  ...lookUp,
});

export const bfMexists = lazyCommand({
  syntax: 'BF.MEXISTS key item [item ...]',
  summary: 'Returns for each item whether it may have been added to a Bloom filter.',
  ...lookUp,
});

export const bfCard = lazyCommand({
  syntax: 'BF.CARD key',
  summary: 'Returns how many items a Bloom filter has taken as new.',
  ...describe,
});

export const bfInfo = lazyCommand({
  syntax: 'BF.INFO key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
  summary: 'Describes a Bloom filter.',
  ...describe,
  tips: UNCACHED,
});

export const bfDebug = lazyCommand({
  syntax: 'BF.DEBUG key',
  summary: 'Describes each layer of a Bloom filter.',
  ...lookUp,
  tips: UNCACHED,
});

export const bfScandump = lazyCommand({
  syntax: 'BF.SCANDUMP key iterator',
  summary: 'Returns the next chunk of a Bloom filter, for BF.LOADCHUNK. The iterator starts and ends at 0.',
  ...lookUp,
  tips: UNCACHED,
});

export const bfLoadchunk = lazyCommand({
  syntax: 'BF.LOADCHUNK key iterator data',
  summary: 'Restores a chunk that BF.SCANDUMP gave.',
  ...rebuild,
});
