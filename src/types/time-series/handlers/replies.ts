import { type Block, writeText } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { DOUBLE_ROOM_BYTES, writeDouble } from '../../../base/numbers/double-text';
import { Marker, type ReplyWriter } from '../../../resp/writer';
import type { Rows } from '../query/range';
import type { Sample } from '../time';

const CRLF = 0x0a0d;
const CRLF_BYTES = 2;
/** Below this, a double with three decimals at most is written alike by Redis and by its module. */
const MAX_SHORT_DECIMAL = 1e11;
/** From here on, whole numbers whose shortest digits end early get an exponent. */
const MIN_SPARSE = 2 ** 52;
const MAX_PLAIN = 2 ** 56;

/** As the module spells a value in RESP2: the shortest digits, with an exponent below 1 and for huge numbers. */
function writeValueText(block: Block, at: number, value: number): number {
  const magnitude = Math.abs(value);
  const isShort = magnitude < MAX_SHORT_DECIMAL && Math.round(magnitude * 1000) / 1000 === magnitude;
  if (isShort && (magnitude >= 1 || magnitude === 0)) return writeDouble(block, at, value);
  const isPlain =
    magnitude >= 1 && (magnitude < MIN_SPARSE || (magnitude < MAX_PLAIN && !String(value).endsWith('0')));
  const text = isPlain ? String(value) : value.toExponential().replace(/e\+?/, 'E');
  writeText(block, at, text);
  return at + text.length;
}

export function writeValue(reply: ReplyWriter, value: number): void {
  if (reply.protocol === 3) return reply.double(value);
  reply.reserve(1 + DOUBLE_ROOM_BYTES + CRLF_BYTES);
  const { block, length } = reply;
  block.setUint8(length, Marker.Simple);
  const end = writeValueText(block, length + 1, value);
  block.setUint16(end, CRLF, true);
  reply.length = end + CRLF_BYTES;
}

/** An empty array for none. */
export function writeSample(reply: ReplyWriter, sample: Sample | undefined): void {
  reply.array(sample ? 2 : 0);
  if (!sample) return;
  reply.integer(sample.time);
  writeValue(reply, sample.value);
}

/** Returns how many there were. */
export function writeRows(reply: ReplyWriter, rows: Rows, limit: number): number {
  const { width } = rows;
  const opened = reply.open();
  let count = 0;
  for (; count < limit && rows.next(); count++) {
    reply.array(1 + width);
    reply.integer(rows.time);
    for (let column = 0; column < width; column++) writeValue(reply, rows.valueAt(column));
  }
  reply.close(opened, 'array', count);
  return count;
}

/** A map in RESP3, and in RESP2 an array with an array for each entry. */
export function openEntries(reply: ReplyWriter, count: number): void {
  if (reply.protocol === 3) reply.map(count);
  else reply.array(count);
}

/** Starts one of those entries. `length` is that of its value, which RESP2 has in one array with the name. */
export function openEntry(reply: ReplyWriter, name: Slice, length: number): void {
  if (reply.protocol === 2) reply.array(1 + length);
  reply.bulk(name);
  if (reply.protocol === 3) reply.array(length);
}

/** A label that a series lacks has no value. */
export function writeLabels(
  reply: ReplyWriter,
  labels: readonly (readonly [name: string, value?: string])[],
): void {
  openEntries(reply, labels.length);
  for (const [name, value] of labels) {
    if (reply.protocol === 2) reply.array(2);
    reply.text(name);
    if (value === undefined) reply.nil();
    else reply.text(value);
  }
}
