// A value of any type, to and from its serialised form.

import type { Slice } from '../../base/bytes/slice';
import { HASH_CODEC } from '../../types/hash/codec';
import { LIST_CODEC } from '../../types/list/codec';
import { SET_CODEC } from '../../types/set/codec';
import { STREAM_CODEC } from '../../types/stream/codec';
import { contentOf, MAX_INLINE_STRING_BYTES, STRING, StringValue } from '../../types/string/string';
import { SORTED_SET_CODEC } from '../../types/zset/codec';
import type { Entry } from '../entries/entry';
import type { Value } from '../entries/value-type';
import type { KeyTable } from '../key-table';
import type { Codec } from './codec';
import { ensure, ObjectType, RdbError, type Steps } from './format';
import type { RdbReader } from './reader';
import { CHUNK_BYTES, MAX_COMPRESSED_BYTES, type RdbWriter } from './writer';

const CODECS: readonly Codec<Value>[] = [LIST_CODEC, SET_CODEC, HASH_CODEC, SORTED_SET_CODEC, STREAM_CODEC];
const CODEC_BY_CODE = new Map(CODECS.map((codec) => [codec.type.code, codec]));

/** A module's type id is nine of these characters, six bits each, and then its version. */
const MODULE_NAME_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const MODULE_NAME_LENGTH = 9;

/** Writes the type, the key if there is one, and the value. What is left to do comes back as steps. */
export function writeValue(out: RdbWriter, entry: Entry, key?: Slice): Steps | undefined {
  if (entry.typeCode === STRING.code) {
    out.byte(ObjectType.String);
    if (key) out.string(key);
    const content = contentOf(entry);
    if (content.length > MAX_COMPRESSED_BYTES) return writeLongString(out, entry, content.length);
    return void out.string(content);
  }
  const codec = CODEC_BY_CODE.get(entry.typeCode) as Codec<Value>;
  const value = codec.type.open(entry);
  out.byte(codec.objectType(value));
  if (key) out.string(key);
  return codec.write(out, value);
}

function* writeLongString(out: RdbWriter, entry: Entry, length: number): Steps {
  out.length(length);
  for (let from = 0; from < length; from += CHUNK_BYTES) {
    yield;
    out.raw(contentOf(entry).part(from, Math.min(CHUNK_BYTES, length - from)));
  }
}

/** An entry that is not in its table's index yet. Its owner inserts or removes it, even if a step throws. */
export interface Incoming {
  readonly entry: Entry;
  /** What is left to read. */
  readonly steps: Steps | undefined;
}

/** `head` is the new entry's access bits and flags, without its type. */
export function readValue(
  input: RdbReader,
  type: ObjectType,
  table: KeyTable,
  key: Slice,
  head: number,
): Incoming {
  if (type === ObjectType.String) {
    const content = input.string();
    const isInline = content.length <= MAX_INLINE_STRING_BYTES;
    const entry = table.allocate(key, head, STRING.code, isInline ? content.length : 0);
    if (isInline) content.copyTo(entry.block, entry.valueStart);
    return { entry, steps: isInline ? undefined : assignLongString(entry, content) };
  }
  if (type === ObjectType.Module || type === ObjectType.PrereleaseModule) throw refuseModule(input);
  const codec = CODECS.find(({ readers }) => readers[type]);
  ensure(codec, `the object type ${type} is unknown`);
  const entry = table.allocateEmpty(key, head, codec.type);
  return { entry, steps: readCollection(input, type, codec, entry) };
}

function* assignLongString(entry: Entry, content: Slice): Steps {
  yield new StringValue(entry).assign(content);
}

function* readCollection(input: RdbReader, type: ObjectType, codec: Codec<Value>, entry: Entry): Steps {
  yield* codec.readers[type]?.(input, codec.type.open(entry)) as Steps;
}

/** Reads the id that module data starts with. */
export function refuseModule(input: RdbReader): RdbError {
  const id = BigInt(input.unsigned());
  let name = '';
  for (let i = 1; i <= MODULE_NAME_LENGTH; i++) {
    name += MODULE_NAME_CHARACTERS[Number(BigInt.asUintN(6, id >> BigInt(64 - 6 * i)))];
  }
  return new RdbError(`it holds data of the module type '${name}', and Mayfly has no modules`);
}
