/** No version of Redis has this kind of record. */
export const OBJECT_TYPE = 100;
