// Two of the entry's four flags for its type.

import { FIRST_TYPE_FLAG } from '../../store/entries/entry-layout';

/** The entry holds the head of a tree, and not a leaf. */
export const TREE: number = FIRST_TYPE_FLAG;
/** Redis would have turned the set from a listpack into a skiplist, which clients can tell. */
export const SKIPLIST: number = FIRST_TYPE_FLAG << 1;
