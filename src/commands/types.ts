import { ValueTypes } from '../store/entries/value-type';
import { HASH } from '../types/hash/hash';
import { LIST } from '../types/list/list';
import { SET } from '../types/set/set';
import { STREAM } from '../types/stream/stream';
import { STRING } from '../types/string/string';
import { SORTED_SET } from '../types/zset/sorted-set';

export const TYPES: ValueTypes = new ValueTypes([STRING, LIST, SET, HASH, SORTED_SET, STREAM]);
