import type { Slice } from '../../base/slice';
import type { Entry } from '../entry';
import { MAX_INLINE_BYTES } from '../entry-layout';
import { readSized, sizedBytes, sizedEquals, skipSized, writeSized } from '../sized-bytes';
import { COUNT_BYTES, type MemberRef, type MemberStore, type MemberVisitor, NO_MEMBER } from './member-store';

/**
 * A small set, inside its entry: a 2-byte count, then the members behind their lengths, in the order they were
 * added. A `MemberRef` here is an offset in the value.
 */
export class PackedMembers implements MemberStore {
  constructor(private readonly entry: Entry) {}

  get encoding(): string {
    return 'listpack';
  }

  get size(): number {
    return this.entry.block.getUint16(this.entry.valueStart, true);
  }

  find(member: Slice): MemberRef {
    const { block, valueStart, valueLength } = this.entry;
    // Members tend to differ at their end. An empty one ends with its length.
    const lastByte = member.length > 0 ? member.byteAt(member.length - 1) : 0;
    for (let at = valueStart + COUNT_BYTES; at < valueStart + valueLength; ) {
      const next = skipSized(block, at);
      if (block.getUint8(next - 1) === lastByte && sizedEquals(block, at, member)) return at - valueStart;
      at = next;
    }
    return NO_MEMBER;
  }

  memberAt(offset: MemberRef): Slice {
    return readSized(this.entry.block, this.entry.valueStart + offset);
  }

  tryAdd(member: Slice): boolean {
    const { entry, size } = this;
    const { setMembers, setMemberBytes } = entry.storage.limits;
    const bytes = sizedBytes(member.length);
    if (size >= setMembers || member.length > setMemberBytes) return false;
    if (entry.valueLength + bytes > MAX_INLINE_BYTES) return false;
    const at = entry.splice(entry.valueLength, 0, bytes);
    writeSized(entry.block, at, member);
    entry.block.setUint16(entry.valueStart, size + 1, true);
    return true;
  }

  remove(offset: MemberRef, member: Slice): void {
    const { entry } = this;
    entry.splice(offset, sizedBytes(member.length), 0);
    entry.block.setUint16(entry.valueStart, this.size - 1, true);
  }

  draw(): MemberRef {
    let offset = COUNT_BYTES;
    for (let left = this.entry.storage.random.below(this.size); left > 0; left--) offset = this.after(offset);
    return offset;
  }

  list(): MemberRef[] {
    const offsets: MemberRef[] = [];
    const end = this.entry.valueLength;
    for (let offset = COUNT_BYTES; offset < end; offset = this.after(offset)) offsets.push(offset);
    return offsets;
  }

  scan(_cursor: number, _count: number, visit: MemberVisitor): number {
    const { block, valueStart, valueLength } = this.entry;
    for (let at = valueStart + COUNT_BYTES; at < valueStart + valueLength; ) {
      const member = readSized(block, at);
      at = member.start + member.length;
      visit(member);
    }
    return 0;
  }

  private after(offset: MemberRef): MemberRef {
    const { block, valueStart } = this.entry;
    return skipSized(block, valueStart + offset) - valueStart;
  }
}
