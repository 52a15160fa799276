// Prints replies as redis-cli does. All text here is byte strings.

import { quote } from '../../base/bytes/quoting';
import type { Reply } from '../../resp/client';

const PLUS = 0x2b;
const CARRIAGE_RETURN = 0x0d;

/** redis-parser does not tell a status from a bulk string, but it returns a view of the frame, which does. */
function isStatus({ buffer, byteOffset, length }: Buffer): boolean {
  const frame = new Uint8Array(buffer);
  return frame[byteOffset - 1] === PLUS && frame[byteOffset + length] === CARRIAGE_RETURN;
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** For programs: the values alone, one a line. */
export function formatRaw(reply: Reply): string {
  if (reply === null) return '';
  if (reply instanceof Error) return `${toBytes(reply.message)}\n`;
  if (Array.isArray(reply)) return reply.map(formatRaw).join('\n');
  return typeof reply === 'string' ? reply : reply.toString('latin1');
}

/** For people: with types, quotes and numbered elements. */
export function formatReadable(reply: Reply, indent = ''): string {
  if (reply === null) return '(nil)\n';
  if (reply instanceof Error) return `(error) ${formatRaw(reply)}`;
  if (typeof reply === 'string') return `(integer) ${reply}\n`;
  if (!Array.isArray(reply)) return `${isStatus(reply) ? formatRaw(reply) : quote(formatRaw(reply))}\n`;
  if (reply.length === 0) return '(empty array)\n';
  const width = `${reply.length}) `.length;
  const innerIndent = indent + ' '.repeat(width);
  return reply
    .map(
      (item, i) =>
        `${i > 0 ? indent : ''}${`${i + 1}) `.padStart(width)}${formatReadable(item, innerIndent)}`,
    )
    .join('');
}
