import { lazyCommand } from '../../../engine/modules/lazy';
import { traitsOf, UNCACHED } from '../traits';

const { create, add, rebuild, query, glance } = traitsOf('cms');

export const cmsInitbydim = lazyCommand({
  syntax: 'CMS.INITBYDIM key width depth [CELL_SIZE bytes]',
  summary: 'Makes an empty count-min sketch of a given size.',
  ...create,
});

export const cmsInitbyprob = lazyCommand({
  syntax: 'CMS.INITBYPROB key error probability [CELL_SIZE bytes]',
  summary:
    'Makes an empty count-min sketch whose counts are too high by more than a share of the total only so often.',
  ...create,
});

export const cmsIncrby = lazyCommand({
  syntax: 'CMS.INCRBY key item increment [item increment ...]',
  summary: 'Adds to the counts of items in a count-min sketch, and returns the new counts.',
  ...add,
  keys: 'RW access update',
});

export const cmsQuery = lazyCommand({
  syntax: 'CMS.QUERY key item [item ...]',
  summary: 'Returns the counts of items in a count-min sketch, which may be too high.',
  ...query,
});

export const cmsMerge = lazyCommand({
  syntax: 'CMS.MERGE destination numkeys source [source ...] [WEIGHTS weight [weight ...]]',
  summary: 'Sets a count-min sketch to the weighted sum of others of its size.',
  ...rebuild,
  keys: ['RW update', 'RO access'],
});

export const cmsInfo = lazyCommand({
  syntax: 'CMS.INFO key',
  summary: 'Returns the size of a count-min sketch, and the total of its counts.',
  ...glance,
  tips: UNCACHED,
});
