// What a kind of app sends: weighted actions over skewed keys, from a seed.

import type { Random } from '../../src/base/random';
import type { Words } from '../support/load';
import type { Settings } from '../support/servers';

/** The commands that one event in the app sends, in order and on one connection. */
export type Action = (draw: Draw) => Words[];

export interface Profile {
  readonly name: string;
  readonly settings?: Settings;
  readonly actions: readonly (readonly [weight: number, action: Action])[];
}

const TEXT_BYTES = 128 * 1024;

/** Random choices, shaped as real keys and values are. `scale` multiplies every population. */
export class Draw {
  private readonly letters: string;

  constructor(
    private readonly random: Random,
    private readonly scale = 1,
  ) {
    this.letters = random.secret(TEXT_BYTES).toString('base64url');
  }

  between(low: number, high: number): number {
    return low + this.random.below(high - low + 1);
  }

  /** One of a population, whose nth most popular comes in proportion to n to the power of -alpha. */
  popular(population: number, alpha = 0.8): number {
    return this.rank(population * this.scale, alpha);
  }

  /** The same among a fixed number, such as one key's members. `alpha` must not be 1. */
  rank(count: number, alpha: number): number {
    const power = 1 - alpha;
    return Math.floor((1 + this.random.fraction() * ((count + 1) ** power - 1)) ** (1 / power)) - 1;
  }

  text(length: number): string {
    const start = this.random.below(this.letters.length - length);
    return this.letters.slice(start, start + length);
  }

  /** Text whose length is spread evenly on a logarithmic scale. */
  textBetween(shortest: number, longest: number): string {
    return this.text(Math.round(shortest * (longest / shortest) ** this.random.fraction()));
  }

  weighted<Choice>(choices: readonly (readonly [weight: number, choice: Choice])[]): Choice {
    let left = this.random.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, choice] of choices) {
      left -= weight;
      if (left < 0) return choice;
    }
    return choices[0][1];
  }
}

/** Whole actions, in groups of at least `pipeline` commands, until there are `count` commands. */
export function* pipelinesOf(
  profile: Profile,
  draw: Draw,
  count: number,
  pipeline: number,
): Generator<Words[]> {
  for (let made = 0; made < count; ) {
    const commands: Words[] = [];
    while (commands.length < pipeline) commands.push(...draw.weighted(profile.actions)(draw));
    made += commands.length;
    yield commands;
  }
}
