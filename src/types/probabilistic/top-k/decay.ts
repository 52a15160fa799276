// When an item meets a bucket that another holds, each unit of its increment takes one from the bucket's count, with a
// chance of decay^count. The unit that empties the bucket takes it over.

/** After this many, the time that the rest take is close to its mean, which a formula gives at once. */
const MAX_DRAWN_DECAYS = 64;
const UINT32_RANGE = 2 ** 32;
/** Odd, so that the state goes through all its values. */
const STRIDE = 0x9e3779b9 | 0;

/**
 * The chances come from a state that is stored with the top-k, in place of the server's `Random`. So the same
 * commands give the same counts on a replica and from the log.
 */
export class Dice {
  constructor(public state: number) {}

  /** From 0 up to, not including, 1. */
  roll(): number {
    this.state = (this.state + STRIDE) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / UINT32_RANGE;
  }
}

/**
 * Returns the bucket's new count: positive if its holder keeps it, and negated if the newcomer has taken it.
 * `steepness` is -ln(decay).
 */
export function contest(count: number, increment: number, steepness: number, dice: Dice): number {
  let held = count;
  let left = increment;
  for (let decays = 0; left > 0; decays++) {
    if (decays === MAX_DRAWN_DECAYS) return settle(held, left, steepness);
    const chance = Math.exp(-steepness * held);
    const roll = dice.roll();
    // The same roll says how many units in a row fail.
    if (roll >= chance)
      left -= left === 1 ? 1 : Math.max(1, Math.floor(Math.log1p(-roll) / Math.log1p(-chance)) || 0);
    if (left <= 0) break;
    if (--held === 0) return -left;
    left--;
  }
  return held;
}

/** Taking one from a count of n needs e^(steepness·n) units on average, and those add up as a geometric series. */
function settle(held: number, left: number, steepness: number): number {
  if (steepness === 0) return left < held ? held - left : held - left - 1;
  const unit = -Math.expm1(-steepness);
  const toEmpty = Math.round(Math.expm1(steepness * held) / unit);
  if (left >= toEmpty) return toEmpty - left - 1;
  return Math.max(1, Math.round(Math.log1p((toEmpty - left) * unit) / steepness));
}
