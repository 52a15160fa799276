import { Slice } from '../../../base/bytes/slice';
import { type Sink, write } from '../text/strings';
import type { JsonNode } from './node';
import { COMMA_TEXT } from './pages';

const OPENING = Slice.of('[');
const CLOSING = Slice.of(']');

/** As a JSON array. */
export function writeList(sink: Sink, nodes: readonly JsonNode[]): void {
  write(sink, OPENING);
  for (let i = 0; i < nodes.length; i++) {
    if (i > 0) write(sink, COMMA_TEXT);
    nodes[i].writeTo(sink);
  }
  write(sink, CLOSING);
}
