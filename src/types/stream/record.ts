// What is known of the type before its code is loaded.

import type { ValueType, ValueTypes } from '../../store/entries/value-type';
import type { Stream } from './stream';

export const STREAM_CODE = 6;

/** Redis's numbers for the forms that this type has been stored in. */
export enum ObjectType {
  Stream1 = 15,
  Stream2 = 19,
  Stream3 = 21,
  Stream4 = 26,
  Stream5 = 27,
}

export const OBJECT_TYPES: readonly number[] = Object.values(ObjectType).filter(
  (it) => typeof it === 'number',
);

/** For the features that write streams themselves. It loads the code, if no command has. */
export function streamTypeAmong(types: ValueTypes): ValueType<Stream> {
  return types.storedAs(ObjectType.Stream3) as ValueType<Stream>;
}
