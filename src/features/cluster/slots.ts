import type { Slice } from '../../base/bytes/slice';
import { SLOT_COUNT, slotOf } from '../../base/hash-slot';

export { SLOT_COUNT, slotOf };

/** The slot of every key that a glob can match, if they all have the same. */
export function slotOfPattern(pattern: Slice): number | undefined {
  const text = pattern.toString();
  const [throughTag = text] = /^[^{]*\{[^}]+\}/.exec(text) ?? [];
  return /[*?[\\]/.test(throughTag) ? undefined : slotOf(pattern);
}
