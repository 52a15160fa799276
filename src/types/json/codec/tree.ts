// Version 0 of Redis's records, from RedisJSON 1: each value is a tag and then its content.

import type { Slice } from '../../../base/bytes/slice';
import { ensure, RdbError } from '../../../store/rdb/format';
import type { ModuleReader } from '../../../store/rdb/module-records';
import { MAX_DEPTH } from '../stored/document';
import { formatNumeric } from '../text/numbers';
import { quoted, TextBuffer } from '../text/strings';

enum Tag {
  Null = 0x01,
  String = 0x02,
  Float = 0x04,
  Integer = 0x08,
  Boolean = 0x10,
  Object = 0x20,
  Array = 0x40,
  Member = 0x80,
}

function readScalar(input: ModuleReader, tag: Tag): string {
  if (tag === Tag.Null) return 'null';
  if (tag === Tag.String) return quoted(input.string().toString());
  if (tag === Tag.Float) return formatNumeric(input.double());
  if (tag === Tag.Integer) return String(input.signed());
  if (tag === Tag.Boolean) return String(input.string().toString().startsWith('1'));
  throw new RdbError('a JSON document has an unknown kind of value');
}

function convert(input: ModuleReader, out: TextBuffer, depth: number): void {
  ensure(depth <= MAX_DEPTH, 'a JSON document is nested too deep');
  const tag = Number(input.unsigned());
  if (tag !== Tag.Object && tag !== Tag.Array) return out.text(readScalar(input, tag));
  out.text(tag === Tag.Object ? '{' : '[');
  for (let left = input.count(); left > 0; left--) {
    if (tag === Tag.Object) {
      ensure(input.unsigned() === Tag.Member, 'a JSON object has a value with no name');
      out.text(`${readScalar(input, Tag.String)}:`);
    }
    convert(input, out, depth + 1);
    if (left > 1) out.text(',');
  }
  out.text(tag === Tag.Object ? '}' : ']');
}

/** The text has yet to be checked. */
export function textOfTree(input: ModuleReader): Slice {
  const out = new TextBuffer();
  convert(input, out, 0);
  return out.take();
}
