/** A change that has all the memory it needs, and shows only once it is committed. Neither method fails. */
export interface Edit {
  commit(): void;
  discard?(): void;
}

/** Makes all of the edits that `prepare` lists, or none if it throws. No two may be to the same part of a series. */
export function atomically<Result>(prepare: (edits: Edit[]) => Result): Result {
  const edits: Edit[] = [];
  let result: Result;
  try {
    result = prepare(edits);
  } catch (error) {
    for (const edit of edits) edit.discard?.();
    throw error;
  }
  for (const edit of edits) edit.commit();
  return result;
}
