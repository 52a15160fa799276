import type { Args } from '../../../resp/args';

/** Marks every word from this one on as secret. */
export function indexesFrom(first: number): (args: Args) => number[] {
  return (args) => args.range(first).map((_, i) => first + i);
}
