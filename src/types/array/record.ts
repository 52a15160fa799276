/** Redis's number for an array in a snapshot. */
export const OBJECT_TYPE = 28;
