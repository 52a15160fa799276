import { ValueTypes } from '../store/entries/value-type';
import { HASH } from '../types/hash/type';
import { LIST } from '../types/list/type';
import { SET } from '../types/set/type';
import { STREAM } from '../types/stream/type';
import { STRING } from '../types/string/type';
import { SORTED_SET } from '../types/zset/type';

export const TYPES: ValueTypes = new ValueTypes([STRING, LIST, SET, HASH, SORTED_SET, STREAM]);
