// Members at random.

import { sample } from '../entries/sampling';
import { countDue, countOf, nthSpot, type Spot, spotAfter } from './bucket';
import type { Members, MemberVisitor } from './members';

/** A member's place in the whole collection is its bucket's index times this, plus its spot. */
const SPOTS = 2 ** 32;
/** Few buckets have more members than this many times the mean, plus a few. */
const FULL_BUCKET_RATIO = 2.5;
const FULL_BUCKET_EXTRA = 4;
/** A replica keeps due members until its primary removes them. While this share is not due, drawing again beats a list. */
const MIN_LIVE_SHARE = 1 / 8;

/** Leaves `members.bucket` at that of the one drawn. It may be due. There must be a member. */
export function drawSpot(members: Members): Spot {
  const { directory, entry } = members;
  const { random } = entry.storage;
  if (!directory) return nthSpot(entry, random.below(countOf(entry)));
  const full = Math.ceil((directory.size / directory.bucketCount) * FULL_BUCKET_RATIO) + FULL_BUCKET_EXTRA;
  // A bucket is accepted in proportion to its members, which gives each of them the same chance.
  for (;;) {
    const bucket = directory.open(random.below(directory.bucketCount));
    const index = random.below(Math.max(full, countOf(bucket)));
    if (index >= countOf(bucket)) continue;
    members.bucket = bucket;
    return nthSpot(bucket, index);
  }
}

function drawLiveSpot(members: Members): Spot {
  for (;;) {
    const spot = drawSpot(members);
    if (members.deadlineAt(spot) > members.entry.storage.dueThrough) return spot;
  }
}

/** See `sample`. There must be a member that is not due. */
export function sampleMembers(members: Members, count: number, visit: MemberVisitor): void {
  const { directory, entry, liveSize } = members;
  const { random, dueThrough } = entry.storage;
  const showSpot = (spot: Spot): void =>
    visit(members.nameAt(spot), members.valueAt(spot), members.deadlineAt(spot));
  const canDraw = liveSize >= members.size * MIN_LIVE_SHARE;
  if (canDraw && Math.abs(count) === 1) return showSpot(drawLiveSpot(members));

  const forEach = (visitPlace: (place: number) => void): void => {
    for (let index = 0; index < (directory?.bucketCount ?? 1); index++) {
      const bucket = directory?.open(index) ?? entry;
      const due = countDue(bucket, dueThrough);
      for (
        let i = due, spot = nthSpot(bucket, due);
        i < countOf(bucket);
        i++, spot = spotAfter(bucket, spot)
      ) {
        visitPlace(index * SPOTS + spot);
      }
    }
  };
  const draw =
    directory && canDraw ? (): number => drawLiveSpot(members) + directory.current * SPOTS : undefined;
  sample({ size: liveSize, forEach, draw }, count, random, (place) => {
    if (directory) members.bucket = directory.open(Math.floor(place / SPOTS));
    showSpot(place % SPOTS);
  });
}
