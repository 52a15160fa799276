import type { Entry } from './entry';
import { HASH } from './hash/hash';
import { LIST } from './list/list';
import { SET } from './set/set';
import { SORTED_SET } from './sorted-set/sorted-set';
import { STREAM } from './stream/stream';
import { STRING } from './string';
import type { Value, ValueType } from './value-type';

const TYPES: readonly ValueType<Value>[] = [STRING, LIST, SET, HASH, SORTED_SET, STREAM];
const TYPE_BY_CODE = new Map(TYPES.map((type) => [type.code, type]));

/** For code that takes a key of any type. */
export function openValue(entry: Entry): Value {
  return (TYPE_BY_CODE.get(entry.type) as ValueType<Value>).open(entry);
}
