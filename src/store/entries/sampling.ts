import type { Random } from '../../base/random';

/** Past this share of a collection, drawing until enough are distinct wastes more than listing them all. */
const MAX_DRAWN_SHARE = 1 / 3;

/** A collection's members as numbers that mean something to it. */
export interface Population {
  readonly size: number;
  forEach(visit: (member: number) => void): void;
  /** One at random in constant time; absent where the collection is better listed. */
  draw?: () => number;
}

/**
 * The choice behind HRANDFIELD, SRANDMEMBER and ZRANDMEMBER: up to `count` distinct members, or for a
 * negative count exactly that many, with repeats. The population must not be empty.
 */
export function sample(
  population: Population,
  count: number,
  random: Random,
  visit: (member: number) => void,
): void {
  const { size, draw } = population;
  if (count < 0) {
    const all: number[] = [];
    if (!draw) population.forEach((member) => void all.push(member));
    for (let i = 0; i > count; i--) visit(draw ? draw() : all[random.below(size)]);
  } else if (draw && count <= size * MAX_DRAWN_SHARE) {
    const drawn = new Set<number>();
    while (drawn.size < count) drawn.add(draw());
    for (const member of drawn) visit(member);
  } else {
    // Each is taken with the chance that leaves the right number, which keeps the collection's order.
    let wanted = Math.min(count, size);
    let left = size;
    population.forEach((member) => {
      if (random.below(left--) >= wanted) return;
      wanted--;
      visit(member);
    });
  }
}
