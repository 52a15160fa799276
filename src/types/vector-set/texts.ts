// What a node holds of its element. Its name and attributes are in a slot of their own: the name, a byte that says
// whether attributes follow, and those.

import type { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import { readSized, sizedBytes, skipSized, writeSized } from '../../store/entries/sized-bytes';
import type { Nodes } from '../../vectors/nodes';

/** Where each is among the node's bytes for its owner. */
export const Field = {
  Text: 0,
  /** The server's keyed hash of the name. */
  Hash: 4,
  /** These two are the `NameTable`'s. */
  Next: 8,
  Bucket: 12,
  /** And these the `NameOrder`'s. */
  Before: 16,
  After: 20,
} as const;
export const FIELD_BYTES = 24;

export function storeText(memory: Memory, name: Slice, attributes: Slice | undefined): Handle {
  const handle = memory.allocate(
    sizedBytes(name.length) + 1 + (attributes ? sizedBytes(attributes.length) : 0),
  );
  const block = memory.block(handle);
  const flagAt = writeSized(block, offsetOf(handle), name);
  block.setUint8(flagAt, attributes ? 1 : 0);
  if (attributes) writeSized(block, flagAt + 1, attributes);
  return handle;
}

export function nameOf(nodes: Nodes, node: number): Slice {
  const text = nodes.get(node, Field.Text);
  return readSized(nodes.memory.block(text), offsetOf(text));
}

export function attributesOf(nodes: Nodes, node: number): Slice | undefined {
  const text = nodes.get(node, Field.Text);
  const block = nodes.memory.block(text);
  const flagAt = skipSized(block, offsetOf(text));
  return block.getUint8(flagAt) ? readSized(block, flagAt + 1) : undefined;
}
