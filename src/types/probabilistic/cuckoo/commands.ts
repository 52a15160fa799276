import { Flag } from '../../../engine/command';
import { lazyCommand } from '../../../engine/modules/lazy';
import { traitsOf, UNCACHED } from '../traits';

const { create, add, rebuild, lookUp, describe } = traitsOf('cuckoo');

export const cfReserve = lazyCommand({
  syntax:
    'CF.RESERVE key capacity [BUCKETSIZE bucketsize] [MAXITERATIONS maxiterations] [EXPANSION expansion]',
  summary: 'Makes an empty cuckoo filter.',
  ...create,
});

export const cfAdd = lazyCommand({
  syntax: 'CF.ADD key item',
  summary: 'Adds an item to a cuckoo filter, even if it is there already.',
  ...add,
});

export const cfAddnx = lazyCommand({
  syntax: 'CF.ADDNX key item',
  summary: 'Adds an item to a cuckoo filter if it is surely not there.',
  ...add,
});

export const cfInsert = lazyCommand({
  syntax: 'CF.INSERT key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
  summary: 'Adds items to a cuckoo filter, and returns for each whether there was room.',
  ...add,
});

export const cfInsertnx = lazyCommand({
  syntax: 'CF.INSERTNX key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]',
  summary: 'Adds to a cuckoo filter the items that are surely not there.',
  ...add,
});

export const cfDel = lazyCommand({
  syntax: 'CF.DEL key item',
  summary: 'Removes an item from a cuckoo filter once. If it was never added, another may go in its place.',
  ...add,
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
});

export const cfCompact = lazyCommand({
  syntax: 'CF.COMPACT key',
  summary:
    'Moves the items of a cuckoo filter to older layers, and drops the newest layers if that empties them.',
  ...rebuild,
  // RedisBloom calls it read-only, though it changes the filter and is replicated.
  flags: Flag.Write,
});

export const cfExists = lazyCommand({
  syntax: 'CF.EXISTS key item',
  summary: 'Returns whether an item may be in a cuckoo filter.',
  ...lookUp,
});

export const cfMexists = lazyCommand({
  syntax: 'CF.MEXISTS key item [item ...]',
  summary: 'Returns for each item whether it may be in a cuckoo filter.',
  ...lookUp,
});

export const cfCount = lazyCommand({
  syntax: 'CF.COUNT key item',
  summary: 'Returns how many times an item is in a cuckoo filter, or more.',
  ...lookUp,
});

export const cfInfo = lazyCommand({
  syntax: 'CF.INFO key',
  summary: 'Describes a cuckoo filter.',
  ...describe,
  tips: UNCACHED,
});

export const cfDebug = lazyCommand({
  syntax: 'CF.DEBUG key',
  summary: 'Describes a cuckoo filter in one line.',
  ...lookUp,
  tips: UNCACHED,
});

export const cfScandump = lazyCommand({
  syntax: 'CF.SCANDUMP key iterator',
  summary: 'Returns the next chunk of a cuckoo filter, for CF.LOADCHUNK. The iterator starts and ends at 0.',
  ...lookUp,
  tips: UNCACHED,
});

export const cfLoadchunk = lazyCommand({
  syntax: 'CF.LOADCHUNK key iterator data',
  summary: 'Restores a chunk that CF.SCANDUMP gave.',
  ...rebuild,
});
