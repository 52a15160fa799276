import { Status } from '../../../engine/shared/structured-reply';
import type { ReplyWriter } from '../../../resp/writer';
import { formatNumber, isInt64, JsonValue, type Value, ValueMap } from '../expressions/value';
import type { Explanation } from '../plans/scoring';

const LINE_BREAK = /[\r\n]/g;

/** Text that Redis sends as a simple string, though users chose it. */
export function statusOf(text: string): Status {
  return new Status(text.replace(LINE_BREAK, (it) => (it === '\r' ? '\\r' : '\\n')));
}

export function writeStatus(reply: ReplyWriter, text: string): void {
  reply.simple(statusOf(text).text);
}

/** `isExpanded` is FORMAT EXPAND, under which numbers and JSON have RESP3's own types. */
export function writeValue(reply: ReplyWriter, value: Value, isExpanded: boolean): void {
  if (typeof value === 'string') reply.text(value);
  else if (value === null) reply.nil();
  else if (typeof value === 'number') {
    if (!isExpanded) reply.text(formatNumber(value));
    else if (isInt64(value)) reply.integer(Number.isSafeInteger(value) ? value : BigInt(value));
    else reply.double(value);
  } else if (value instanceof JsonValue)
    writeValue(reply, isExpanded ? value.expand() : value.text, isExpanded);
  else if (value instanceof ValueMap) {
    reply.map(value.entries.length);
    for (const [name, item] of value.entries) {
      reply.text(name);
      writeValue(reply, item, isExpanded);
    }
  } else {
    reply.array(value.length);
    for (const item of value) writeValue(reply, item, isExpanded);
  }
}

export function writeExplanation(reply: ReplyWriter, explanation: Explanation): void {
  if (typeof explanation === 'string') return writeStatus(reply, explanation);
  const [line, parts] = explanation;
  reply.array(2);
  writeStatus(reply, line);
  reply.array(parts.length);
  for (const part of parts) writeExplanation(reply, part);
}

export interface Results {
  readonly total: number;
  readonly count: number;
  /** How many elements each result has in RESP2. In RESP3 it is one map. */
  readonly width: number;
  readonly isExpanded: boolean;
  readonly warning: string | undefined;
  write(): void;
}

/** What stands around the results of a query. */
export function writeResults(
  reply: ReplyWriter,
  { total, count, width, isExpanded, warning, write }: Results,
): void {
  if (reply.protocol === 2) {
    reply.array(1 + count * width);
    reply.integer(total);
    return write();
  }
  reply.map(5);
  reply.simple('attributes');
  reply.array(0);
  reply.simple('format');
  reply.simple(isExpanded ? 'EXPAND' : 'STRING');
  reply.simple('results');
  reply.array(count);
  write();
  reply.simple('total_results');
  reply.integer(total);
  reply.simple('warning');
  reply.array(warning === undefined ? 0 : 1);
  if (warning !== undefined) reply.simple(warning);
}
