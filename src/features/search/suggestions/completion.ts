import { Slice } from '../../../base/bytes/slice';
import { Best } from '../aggregate/best';
import { charactersOf, fold } from './folding';
import type { Place, Run, Sieve, Suggestions } from './suggestions';

/** The score of a suggestion that is the prefix itself. */
const EXACT_SCORE = 2 ** 31;
/** What a typing mistake leaves of a score. */
const MISTAKE_FACTOR = Math.exp(-2);
/** No UTF-8 has this byte, so it ends the run of a prefix. */
const AFTER_ALL = '\xff';

export interface Completion {
  readonly place: Place;
  readonly score: number;
}

/** The best completions, best first. A fuzzy search allows one character of the prefix to be wrong, missing or extra. */
export function complete(
  suggestions: Suggestions,
  prefix: string,
  count: number,
  isFuzzy: boolean,
): Completion[] {
  const folded = fold(prefix);
  const run = runOf(suggestions, folded);
  const ranking = new Ranking(count, prefix.length, suggestions.find(Slice.of(folded)));
  suggestions.sift(...run, ranking);
  ranking.factor = MISTAKE_FACTOR;
  let done = 0;
  for (const [from, to] of isFuzzy ? nearRuns(suggestions, folded) : []) {
    const start = Math.max(from, done);
    // Runs of prefixes are nested or apart, and that of the prefix itself has been sifted.
    if (start < run[0]) suggestions.sift(start, Math.min(to, run[0]), ranking);
    if (to > run[1]) suggestions.sift(Math.max(start, run[1]), to, ranking);
    done = Math.max(done, to);
  }
  return ranking.best.drain();
}

function runOf(suggestions: Suggestions, prefix: string, within?: Run): Run {
  return [suggestions.seek(prefix, '', within), suggestions.seek(prefix + AFTER_ALL, '', within)];
}

/** Those of the prefixes that are one edit away, by where they start. */
function nearRuns(suggestions: Suggestions, prefix: string): Run[] {
  const runs: Run[] = [];
  let head = '';
  for (const character of charactersOf(prefix)) {
    const tail = prefix.slice(head.length + character.length);
    runs.push(runOf(suggestions, head + tail));
    // Any change at the end gives a prefix within the one that has just been added.
    for (const [start, run] of tail === '' ? [] : branchesOf(suggestions, head))
      runs.push(runOf(suggestions, start + tail, run), runOf(suggestions, start + character + tail, run));
    head += character;
  }
  return runs.filter(([from, to]) => from < to).sort(([one], [other]) => one - other);
}

/** The prefixes that are one character longer, and have suggestions. */
function* branchesOf(suggestions: Suggestions, head: string): Generator<[prefix: string, run: Run]> {
  const end = suggestions.seek(head + AFTER_ALL);
  for (let from = suggestions.seek(`${head}\0`); from < end; ) {
    const prefix = head + charactersOf(suggestions.at(from).folded.part(head.length).toString())[0];
    const to = suggestions.seek(prefix + AFTER_ALL, '', [from, end]);
    yield [prefix, [from, to]];
    from = to;
  }
}

/** Redis's scores, in its single precision: a suggestion counts less the more it differs in length from the prefix. */
class Ranking implements Sieve {
  readonly best: Best<Completion>;
  factor = 1;

  constructor(
    count: number,
    private readonly prefixBytes: number,
    private readonly exact: Place | undefined,
  ) {
    this.best = new Best(
      count,
      (one, other) => Math.sign(other.score - one.score) || one.place - other.place,
    );
    if (exact !== undefined) this.best.offer({ place: exact, score: EXACT_SCORE });
  }

  mayWant(bestScore: number, fewestCharacters: number): boolean {
    const bound = bestScore > 0 ? this.weigh(bestScore, Math.max(fewestCharacters, this.prefixBytes)) : 0;
    return bound >= (this.best.cutoff?.score ?? -Infinity);
  }

  take(place: Place, stored: number, characters: number): void {
    const score = this.weigh(stored, characters);
    if (place !== this.exact && score >= (this.best.cutoff?.score ?? -Infinity))
      this.best.offer({ place, score });
  }

  private weigh(score: number, characters: number): number {
    return Math.fround(
      Math.fround(score * this.factor) / Math.sqrt(1 + Math.abs(characters - this.prefixBytes)),
    );
  }
}
