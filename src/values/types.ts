import { HASH } from './hash/hash';
import { LIST } from './list/list';
import { SET } from './set/set';
import { SORTED_SET } from './sorted-set/sorted-set';
import { STREAM } from './stream/stream';
import { STRING } from './string';
import { ValueTypes } from './value-type';

export const TYPES: ValueTypes = new ValueTypes([STRING, LIST, SET, HASH, SORTED_SET, STREAM]);
