import { lazyCommand } from '../../../engine/modules/lazy';
import { traitsOf } from '../traits';

const { create, add, query, glance } = traitsOf('topk');

export const topkReserve = lazyCommand({
  syntax: 'TOPK.RESERVE key topk [width depth decay]',
  summary: 'Makes an empty top-k, which keeps a list of the most frequent items.',
  ...create,
});

export const topkAdd = lazyCommand({
  syntax: 'TOPK.ADD key item [item ...]',
  summary: 'Counts items in a top-k, and returns for each the item that it drove from the list, if any.',
  ...add,
  keys: 'RW access update',
});

export const topkIncrby = lazyCommand({
  syntax: 'TOPK.INCRBY key item increment [item increment ...]',
  summary: 'Like TOPK.ADD, but counts each item up to 100,000 times.',
  ...add,
  keys: 'RW access update',
});

export const topkQuery = lazyCommand({
  syntax: 'TOPK.QUERY key item [item ...]',
  summary: 'Returns for each item whether it is on the list of a top-k.',
  ...query,
});

export const topkCount = lazyCommand({
  syntax: 'TOPK.COUNT key item [item ...]',
  summary: 'Returns the counts of items in a top-k, which may be too low.',
  ...query,
});

export const topkList = lazyCommand({
  syntax: 'TOPK.LIST key [WITHCOUNT]',
  summary: 'Returns the list of a top-k, the most frequent item first.',
  ...query,
});

export const topkInfo = lazyCommand({
  syntax: 'TOPK.INFO key',
  summary: 'Returns the options of a top-k.',
  ...glance,
});
