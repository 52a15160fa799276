// Ways in which two right replies may differ. Each takes Mayfly's frame and the reference's, and returns the
// two things that must be equal.

const TIMING_TOLERANCE_SECONDS = 120;

const each = (normalise) => (ours, theirs) => [normalise(ours), normalise(theirs)];
const byContent = (a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b));

function sortGroups(frame, size) {
  if (!Array.isArray(frame.value)) return frame;
  const groups = frame.value.flatMap((_, i) => (i % size === 0 ? [frame.value.slice(i, i + size)] : []));
  return { ...frame, value: groups.sort(byContent) };
}

function shapeOf({ type, value }) {
  if (Array.isArray(value)) return { type, value: value.map(shapeOf) };
  return { type, value: type === '-' || value === null ? value : 'anything' };
}

export const exact = each((frame) => frame);
export const sorted = each((frame) => sortGroups(frame, 1));
export const sortedPairs = each((frame) => sortGroups(frame, 2));
/** For random picks: the same types and counts. */
export const sameShape = each(shapeOf);
/** For a SCAN step whose COUNT covers everything. */
export const sortedPage = each((frame) =>
  Array.isArray(frame.value) ? sortGroups(frame.value[1], 1) : frame,
);

/** Positive integers may differ by up to the tolerance. */
export function approximate(tolerance) {
  const align = (ours, theirs) => {
    if (Array.isArray(ours.value) && Array.isArray(theirs?.value)) {
      return { ...ours, value: ours.value.map((item, i) => align(item, theirs.value[i])) };
    }
    const areClose = ours.type === ':' && ours.value > 0 && Math.abs(ours.value - theirs?.value) <= tolerance;
    return areClose && theirs.value > 0 ? theirs : ours;
  };
  return (ours, theirs) => [align(ours, theirs), theirs];
}

export const approximateSeconds = approximate(TIMING_TOLERANCE_SECONDS);
export const approximateMs = approximate(TIMING_TOLERANCE_SECONDS * 1000);
