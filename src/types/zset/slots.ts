import { HashIndex } from '../../memory/hash-index';
import { NULL } from '../../memory/memory';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { type SlotVisitor, visitHandleAt } from '../../store/entries/slots';
import { visitMemberSlots } from '../../store/members/members';
import { readTrailer, Trailer } from './deadlines/trailer';
import { DEADLINES, LONG_NAMES, TREE } from './flags';
import { visitLongNames } from './leaf/edits';
import { Leaf } from './leaf/leaf';
import { At, Nodes, readField } from './tree/nodes';

/** A cursor runs through the ids of nodes, then through the hashes of the index, then through the deadlines. */
const FIRST_INDEX_CURSOR = 2 ** 32;
const FIRST_DEADLINES_CURSOR = 2 ** 33;
const SLOTS_PER_STEP = 192;
const SEGMENTS_PER_STEP = 32;

/** See `ValueType.visitSlots`. */
export function visitSlots(entry: Entry, cursor: number, visit: SlotVisitor): number {
  if (cursor >= FIRST_DEADLINES_CURSOR) return visitDeadlines(entry, cursor - FIRST_DEADLINES_CURSOR, visit);
  return visitBody(entry, cursor, visit) || visitDeadlines(entry, 0, visit);
}

function visitDeadlines(entry: Entry, cursor: number, visit: SlotVisitor): number {
  if (!(entry.flags & DEADLINES)) return 0;
  if (cursor === 0) visitHandleAt(entry.block, entry.valueEnd + Trailer.Members, visit);
  const members = Entry.openPart(entry.storage, NO_OWNER, readTrailer(entry, Trailer.Members));
  const next = members.flags & OWNS_SLOTS ? visitMemberSlots(members, cursor, visit) : 0;
  return next === 0 ? 0 : FIRST_DEADLINES_CURSOR + next;
}

function visitBody(entry: Entry, cursor: number, visit: SlotVisitor): number {
  if (!(entry.flags & TREE)) {
    const leaf = new Leaf(entry.storage).open(entry.block, entry.valueStart);
    if (entry.flags & LONG_NAMES) visitLongNames(leaf, leaf.count, visit);
    return 0;
  }
  if (cursor === 0 && visitHandleAt(entry.block, entry.valueStart + At.Table, visit) === NULL) return 0;
  const next = cursor < FIRST_INDEX_CURSOR ? visitNodes(entry, cursor, visit) : cursor;
  return next < FIRST_INDEX_CURSOR ? next : visitIndex(entry, next - FIRST_INDEX_CURSOR, visit);
}

/** The cursor is the last id that was visited. */
function visitNodes(entry: Entry, cursor: number, visit: SlotVisitor): number {
  const nodes = new Nodes(entry);
  const leaf = entry.flags & LONG_NAMES ? new Leaf(entry.storage) : undefined;
  const lastId = nodes.read(At.LastId);
  let id = cursor;
  for (let left = SLOTS_PER_STEP; left > 0 && id < lastId; left--) {
    const handle = nodes.handleOf(++id);
    if (handle === NULL) continue;
    nodes.setHandle(id, visit(handle));
    if (!leaf || !nodes.open(id, leaf)) continue;
    visitLongNames(leaf, leaf.count, visit);
    left -= leaf.count;
  }
  return id < lastId ? id : FIRST_INDEX_CURSOR;
}

function visitIndex(entry: Entry, cursor: number, visit: SlotVisitor): number {
  const root = readField(entry, At.Index);
  if (root === NULL) return 0;
  const index = new HashIndex(entry.storage.memory, root);
  let next = cursor;
  let left = SEGMENTS_PER_STEP;
  do next = index.visitSegment(next, visit);
  while (next !== 0 && --left > 0);
  entry.block.setInt32(entry.valueStart + At.Index, index.root, true);
  return next === 0 ? 0 : FIRST_INDEX_CURSOR + next;
}
