// All that other modules need to read documents. Text is in byte strings, and a node is good until its key is written.

import { select as selectWithin } from './path/evaluation';
import type { Path } from './path/syntax';
import type { JsonNode } from './stored/node';
import { writeList } from './stored/writing';
import { TextBuffer } from './text/strings';
import { Work } from './work';

export { compilePath } from './path/parser';
export type { Path } from './path/syntax';
export { Document } from './stored/document';
export { JsonNode, Kind } from './stored/node';
export { DOCUMENT } from './type';

/** Throws a `ReplyError` if the path passes the limits on its work. */
export function select(root: JsonNode, path: Path): JsonNode[] {
  const work = new Work();
  work.earn(root.parts?.bytes ?? 0);
  return selectWithin(root, path, work);
}

export function serialize(node: JsonNode): string {
  return node.wholeText().toString();
}

/** As a JSON array. */
export function serializeList(nodes: readonly JsonNode[]): string {
  const out = new TextBuffer();
  writeList(out, nodes);
  return out.take().toString();
}
