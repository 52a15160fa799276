import { LuaError } from './errors';
import { checkInteger, checkTable } from './library/arguments';
import { LuaTable } from './table';
import { all, NO_VALUES, type Results, type Value } from './values';

export function next(...args: Value[]): Results {
  const table = checkTable(args, 0);
  const position = table.positionOf(args[1]);
  if (position === undefined) throw new LuaError("invalid key to 'next'");
  const following = table.advance(position);
  return following === 0 ? undefined : [table.keyAt(following), table.valueAt(following)];
}

/** The iterator that `ipairs` returns. */
export function nextIndexed(...args: Value[]): Results {
  const index = checkInteger(args, 1) + 1;
  const value = checkTable(args, 0).get(index);
  return value === undefined ? NO_VALUES : [index, value];
}

/** The state of a generic `for`. It walks a table by itself where the iterator is that of `pairs` or `ipairs`. */
export class Iteration {
  readonly iterator: Value;
  readonly state: Value;
  readonly isDirect: boolean;
  key: Value;
  value: Value = undefined;
  /** All that the iterator returned, for a loop of more than two variables. */
  values: readonly Value[] = NO_VALUES;
  private position = 0;

  constructor(start: readonly Value[]) {
    this.iterator = start[0];
    this.state = start[1];
    this.key = start[2];
    this.isDirect =
      this.state instanceof LuaTable &&
      (this.iterator === next ? this.key === undefined : this.iterator === nextIndexed && this.key === 0);
  }

  /** Returns whether the loop goes on. */
  step(): boolean {
    const table = this.state as LuaTable;
    if (this.iterator === nextIndexed) {
      this.key = ++this.position;
      this.value = table.get(this.position);
      return this.value !== undefined;
    }
    this.position = table.advance(this.position);
    if (this.position === 0) return false;
    this.key = table.keyAt(this.position);
    this.value = table.valueAt(this.position);
    return true;
  }

  /** The same, given what a call of the iterator returned. */
  accept(results: Results): boolean {
    this.values = all(results);
    this.key = this.values[0];
    this.value = this.values[1];
    return this.key !== undefined;
  }
}
