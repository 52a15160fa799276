// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { lazyCommand } from '../../engine/modules/lazy';

const QUICK_READ = Flag.ReadOnly | Flag.Fast;

export const vadd = lazyCommand({
  syntax:
    'VADD key [REDUCE dim] <FP32 vector | VALUES num value [value ...]> element [CAS] [NOQUANT | Q8 | BIN] [EF effort] [SETATTR attributes] [M numlinks]',
  summary: 'Adds an element to a vector set, or gives it another vector.',
  flags: Flag.Write | Flag.DenyOom,
});

export const vrem = lazyCommand({
  syntax: 'VREM key element',
  summary: 'Removes an element from a vector set.',
  flags: Flag.Write,
  keys: 'RW delete',
});

export const vsetattr = lazyCommand({
  syntax: 'VSETATTR key element json',
  summary: 'Sets the attributes of an element of a vector set, or with an empty string removes them.',
  flags: Flag.Write | Flag.Fast,
});

export const vsim = lazyCommand({
  syntax:
    'VSIM key <ELE element | FP32 vector | VALUES num value [value ...]> [WITHSCORES] [WITHATTRIBS] [COUNT num] [EPSILON delta] [EF effort] [FILTER expression] [FILTER-EF max-effort] [TRUTH] [NOTHREAD]',
  summary: 'Returns the elements of a vector set that are most similar to a vector or to an element.',
  flags: Flag.ReadOnly,
});

export const vcard = lazyCommand({
  syntax: 'VCARD key',
  summary: 'Returns how many elements a vector set has.',
  flags: QUICK_READ,
});

export const vdim = lazyCommand({
  syntax: 'VDIM key',
  summary: 'Returns how many dimensions the vectors of a vector set have.',
  flags: QUICK_READ,
});

export const vinfo = lazyCommand({
  syntax: 'VINFO key',
  summary: 'Describes a vector set and its graph.',
  flags: QUICK_READ,
});

export const vismember = lazyCommand({
  syntax: 'VISMEMBER key element',
  summary: 'Tells whether a vector set has an element.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const vemb = lazyCommand({
  syntax: 'VEMB key element [RAW]',
  summary: 'Returns the vector of an element, as far as its quantization has kept it.',
  flags: QUICK_READ,
});

export const vgetattr = lazyCommand({
  syntax: 'VGETATTR key element',
  summary: 'Returns the attributes of an element of a vector set.',
  flags: QUICK_READ,
});

export const vlinks = lazyCommand({
  syntax: 'VLINKS key element [WITHSCORES]',
  summary: "Returns an element's neighbors in each layer of a vector set's graph.",
  flags: QUICK_READ,
});

export const vrandmember = lazyCommand({
  syntax: 'VRANDMEMBER key [count]',
  summary: 'Returns elements of a vector set at random.',
  flags: Flag.ReadOnly,
});

export const vrange = lazyCommand({
  syntax: 'VRANGE key start end [count]',
  summary: 'Returns the elements of a vector set between two names, in order.',
  flags: Flag.ReadOnly,
});
