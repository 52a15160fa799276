import type { Args } from '../../resp/args';

/** A marker, and a line's end. */
const HEADER_BYTES = 3;
const LINE_END_BYTES = 2;

/** The size of a request on the wire, also of one that has been queued or kept since. */
export function wireBytesOf(args: Args): number {
  if (args.frameBytes >= 0) return args.frameBytes;
  let bytes = HEADER_BYTES + String(args.count).length;
  for (const { length } of args.range(0))
    bytes += HEADER_BYTES + String(length).length + length + LINE_END_BYTES;
  return bytes;
}
