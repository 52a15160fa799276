import type { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { NOWHERE, type Spot } from '../../store/members/bucket';
import { Members } from '../../store/members/members';
import { limitsOf } from './settings';

/** Fields, their values and their deadlines. They stay in order for as long as Redis would keep them in a listpack. */
export class Hash extends Members {
  /** Returns whether the field is new. */
  set(name: Slice, value: Slice, deadline: number = NO_DEADLINE): boolean {
    const spot = this.find(name);
    this.store(spot, name, value, deadline);
    return spot === NOWHERE;
  }

  /** Like `set`, but an existing field keeps its deadline. `spot` is what `find` has just given. */
  update(spot: Spot, name: Slice, value: Slice): void {
    this.store(spot, name, value, spot === NOWHERE ? NO_DEADLINE : this.deadlineAt(spot));
  }

  private store(spot: Spot, name: Slice, value: Slice, deadline: number): void {
    const limits = limitsOf(this.entry.storage);
    const isTooLong =
      name.length > limits['hash-max-listpack-value'] || value.length > limits['hash-max-listpack-value'];
    if (isTooLong || (spot === NOWHERE && this.size >= limits['hash-max-listpack-entries']))
      this.giveUpOrder();
    this.put(spot, name, value, deadline);
  }
}
