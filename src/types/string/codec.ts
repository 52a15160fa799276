import { type Codec, commonForm } from '../../store/rdb/codec';
import type { Steps } from '../../store/rdb/format';
import { CHUNK_BYTES, MAX_COMPRESSED_BYTES, type RdbWriter } from '../../store/rdb/writer';
import { MAX_INLINE_STRING_BYTES, REFERENCE_BYTES, StringValue } from './string';

const OBJECT_TYPE = 0;

function* writeLongString(out: RdbWriter, string: StringValue): Steps {
  const { length } = string.bytes;
  out.length(length);
  for (let from = 0; from < length; from += CHUNK_BYTES) {
    yield;
    out.raw(string.bytes.part(from, Math.min(CHUNK_BYTES, length - from)));
  }
}

export const STRING_CODEC: Codec<StringValue> = {
  forms: commonForm(OBJECT_TYPE),

  write(out, string) {
    const { bytes } = string;
    return bytes.length > MAX_COMPRESSED_BYTES ? writeLongString(out, string) : void out.string(bytes);
  },

  readers: {},

  builders: {
    [OBJECT_TYPE](input, allocate) {
      const content = input.string();
      if (content.length > MAX_INLINE_STRING_BYTES)
        return new StringValue(allocate(REFERENCE_BYTES)).assign(content);
      const { block, valueStart } = allocate(content.length);
      content.copyTo(block, valueStart);
    },
  },
};
