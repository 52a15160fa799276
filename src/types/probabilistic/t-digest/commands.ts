import { lazyCommand } from '../../../engine/modules/lazy';
import { traitsOf, UNCACHED } from '../traits';

const { create, add, rebuild, query, glance } = traitsOf('tdigest');

export const tdigestCreate = lazyCommand({
  syntax: 'TDIGEST.CREATE key [COMPRESSION compression]',
  summary: 'Makes an empty t-digest, which sums up the distribution of numbers.',
  ...create,
});

export const tdigestReset = lazyCommand({
  syntax: 'TDIGEST.RESET key',
  summary: 'Empties a t-digest.',
  ...create,
});

export const tdigestAdd = lazyCommand({
  syntax: 'TDIGEST.ADD key value [value ...]',
  summary: 'Adds numbers to a t-digest.',
  ...add,
});

export const tdigestMerge = lazyCommand({
  syntax: 'TDIGEST.MERGE destination numkeys source [source ...] [COMPRESSION compression] [OVERRIDE]',
  summary: 'Adds t-digests to another, or with OVERRIDE replaces it by their union.',
  ...rebuild,
  keys: ['RW update', 'RO access'],
});

export const tdigestMin = lazyCommand({
  syntax: 'TDIGEST.MIN key',
  summary: 'Returns the least number in a t-digest.',
  ...glance,
});

export const tdigestMax = lazyCommand({
  syntax: 'TDIGEST.MAX key',
  summary: 'Returns the greatest number in a t-digest.',
  ...glance,
});

export const tdigestQuantile = lazyCommand({
  syntax: 'TDIGEST.QUANTILE key quantile [quantile ...]',
  summary: "Estimates, for each share from 0 to 1, the value that so many of a t-digest's numbers are below.",
  ...glance,
});

export const tdigestCdf = lazyCommand({
  syntax: 'TDIGEST.CDF key value [value ...]',
  summary: "Estimates the share of a t-digest's numbers below each value, with half of those equal to it.",
  ...glance,
});

export const tdigestRank = lazyCommand({
  syntax: 'TDIGEST.RANK key value [value ...]',
  summary: "Estimates how many of a t-digest's numbers are below each value, with half of those equal to it.",
  ...glance,
});

export const tdigestRevrank = lazyCommand({
  syntax: 'TDIGEST.REVRANK key value [value ...]',
  summary: "Estimates how many of a t-digest's numbers are above each value, with half of those equal to it.",
  ...glance,
});

export const tdigestByrank = lazyCommand({
  syntax: 'TDIGEST.BYRANK key rank [rank ...]',
  summary: 'Estimates the number at each rank of a t-digest, where 0 is the least.',
  ...glance,
});

export const tdigestByrevrank = lazyCommand({
  syntax: 'TDIGEST.BYREVRANK key rank [rank ...]',
  summary: 'Estimates the number at each rank of a t-digest, where 0 is the greatest.',
  ...glance,
});

export const tdigestTrimmedMean = lazyCommand({
  syntax: 'TDIGEST.TRIMMED_MEAN key low_quantile high_quantile',
  summary: "Estimates the mean of a t-digest's numbers between two quantiles.",
  ...query,
});

export const tdigestInfo = lazyCommand({
  syntax: 'TDIGEST.INFO key',
  summary: 'Describes a t-digest.',
  ...glance,
  tips: UNCACHED,
});
