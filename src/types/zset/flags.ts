// The entry's four flags for its type.

import { FIRST_TYPE_FLAG } from '../../store/entries/entry-layout';

/** The entry holds the head of a tree, and not a leaf. */
export const TREE: number = FIRST_TYPE_FLAG;
/** Redis would have turned the set from a listpack into a skiplist, which clients can tell. */
export const SKIPLIST: number = FIRST_TYPE_FLAG << 1;
/** A name has needed a slot of its own. */
export const LONG_NAMES: number = FIRST_TYPE_FLAG << 2;
/** Members have deadlines, so the entry's value ends in a trailer; see deadlines/trailer.ts. */
export const DEADLINES: number = FIRST_TYPE_FLAG << 3;
