import type { Slice } from '../../../base/bytes/slice';
import type { Budget } from '../../../base/patterns/budget';
import { lowerCase } from '../../../base/patterns/pattern';

export interface Predicate {
  matches(text: Slice, budget: Budget): boolean;
}

export class Equality implements Predicate {
  constructor(
    private readonly wanted: Slice,
    private readonly ignoresCase: boolean,
  ) {}

  matches(text: Slice): boolean {
    const { wanted } = this;
    if (!this.ignoresCase || text.length !== wanted.length) return text.equals(wanted);
    let at = 0;
    while (at < text.length && lowerCase(text.byteAt(at)) === lowerCase(wanted.byteAt(at))) at++;
    return at === text.length;
  }
}
