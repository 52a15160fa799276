import { LibraryError, LuaError, NATIVE_SITE, READ_ONLY_TABLE } from '../errors';
import type { Machine } from '../machine';
import { toText } from '../numbers';
import { Operators } from '../operators';
import type { LuaTable } from '../table';
import {
  type Frame,
  first,
  isFrame,
  isTruthy,
  NO_VALUES,
  type Results,
  typeName,
  type Value,
} from '../values';
import {
  type Arguments,
  checkFunction,
  checkInteger,
  checkString,
  checkTable,
  type Functions,
} from './arguments';
import { Output } from './output';

type Steps<Result> = Generator<Frame | undefined, Result, Results>;

/** How far below the array an insertion may start, as every cell up from there is moved. */
const MIN_INSERT_POSITION = -(2 ** 20);
const MOVES_PER_FUEL = 8;

function checkWritable(args: Arguments): LuaTable {
  const table = checkTable(args, 0);
  if (table.isReadOnly) throw new LuaError(READ_ONLY_TABLE);
  return table;
}

/**
 * Quicksort with a median of three. Ties end up where Lua leaves them only if the same elements are compared and
 * swapped in the same order, so the steps are those of Lua 5.1.
 */
class Sorter {
  constructor(
    private readonly machine: Machine,
    private readonly table: LuaTable,
    private readonly isLess: (a: Value, b: Value) => boolean | Frame,
  ) {}

  *sort(from: number, to: number): Steps<void> {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      yield* this.order(low, high);
      if (high - low === 1) return;
      if (!(yield* this.order(low, middle))) yield* this.order(middle, high);
      if (high - low === 2) return;
      const split = yield* this.partition(low, middle, high);
      // Recursing only into the smaller part bounds the depth.
      if (split - low < high - split) {
        yield* this.sort(low, split - 1);
        low = split + 1;
      } else {
        yield* this.sort(split + 1, high);
        high = split - 1;
      }
    }
  }

  /** Swaps two cells if they are out of order, and says whether it did. */
  private *order(i: number, j: number): Steps<boolean> {
    const answer = this.isLess(this.table.get(j), this.table.get(i));
    const isReversed = isTruthy(first(isFrame(answer) ? yield answer : answer));
    if (isReversed) this.swap(i, j);
    return isReversed;
  }

  private *partition(low: number, middle: number, high: number): Steps<number> {
    const { table, machine } = this;
    const pivot = table.get(middle);
    this.swap(middle, high - 1);
    let [up, down] = [low, high - 1];
    for (let isRising = true; ; ) {
      if (--machine.fuel < 0) yield;
      const answer = isRising ? this.isLess(table.get(++up), pivot) : this.isLess(pivot, table.get(--down));
      if (isTruthy(first(isFrame(answer) ? yield answer : answer))) {
        if (isRising ? up > high : down < low) throw new LibraryError('invalid order function for sorting');
        continue;
      }
      isRising = !isRising;
      if (!isRising) continue;
      if (down < up) break;
      this.swap(up, down);
    }
    this.swap(high - 1, up);
    return up;
  }

  private swap(i: number, j: number): void {
    const { table, machine } = this;
    const value = table.get(i);
    table.set(i, table.get(j), machine);
    table.set(j, value, machine);
  }
}

export function tableFunctions(machine: Machine): Functions {
  const operators = new Operators(machine);

  return {
    insert(...args) {
      const table = checkWritable(args);
      const end = table.length + 1;
      if (args.length !== 2 && args.length !== 3)
        throw new LibraryError("wrong number of arguments to 'insert'");
      const position = args.length === 2 ? end : checkInteger(args, 1);
      if (position < MIN_INSERT_POSITION) throw new LibraryError('position out of bounds');
      if (position < end) machine.spend((end - position) / MOVES_PER_FUEL);
      for (let i = end; i > position; i--) table.set(i, table.get(i - 1), machine);
      table.set(position, args[args.length - 1], machine);
      return NO_VALUES;
    },
    remove(...args) {
      const table = checkTable(args, 0);
      const last = table.length;
      const position = checkInteger(args, 1, last);
      if (position < 1 || position > last) return NO_VALUES;
      const removed = table.get(position);
      machine.spend((last - position) / MOVES_PER_FUEL);
      for (let i = position; i < last; i++) table.set(i, table.get(i + 1), machine);
      table.set(last, undefined);
      return removed;
    },
    concat(...args) {
      const separator = checkString(args, 1, '');
      const table = checkTable(args, 0);
      const from = checkInteger(args, 2, 1);
      const to = checkInteger(args, 3, table.length);
      const output = new Output(machine);
      for (let i = from; i <= to; i++) {
        const text = toText(table.get(i));
        if (text === undefined) {
          throw new LibraryError(
            `invalid value (${typeName(table.get(i))}) at index ${i} in table for 'concat'`,
          );
        }
        output.add(i < to ? text + separator : text);
      }
      machine.spend(Math.max(0, to - from) / MOVES_PER_FUEL);
      return output.toString();
    },
    getn: (...args) => checkTable(args, 0).length,
    setn(...args) {
      checkTable(args, 0);
      throw new LibraryError("'setn' is obsolete");
    },
    maxn(...args) {
      const table = checkTable(args, 0);
      let greatest = 0;
      for (let at = table.advance(0); at > 0; at = table.advance(at)) {
        const key = table.keyAt(at);
        if (typeof key === 'number' && key > greatest) greatest = key;
        machine.spend(1);
      }
      return greatest;
    },
    *sort(...args) {
      const table = checkTable(args, 0);
      const order = args[1] === undefined ? undefined : checkFunction(args, 1);
      const isLess = (a: Value, b: Value): boolean | Frame =>
        order ? machine.callBack(order, [a, b]) : operators.less(a, b, NATIVE_SITE);
      yield* new Sorter(machine, table, isLess).sort(1, table.length);
      return NO_VALUES;
    },
    *foreach(...args) {
      const table = checkTable(args, 0);
      const visit = checkFunction(args, 1);
      for (let at = table.advance(0); at > 0; at = table.advance(at)) {
        const result = first(yield* machine.callBack(visit, [table.keyAt(at), table.valueAt(at)]));
        if (result !== undefined) return result;
      }
      return NO_VALUES;
    },
    *foreachi(...args) {
      const table = checkTable(args, 0);
      const visit = checkFunction(args, 1);
      for (let i = 1, { length } = table; i <= length; i++) {
        const result = first(yield* machine.callBack(visit, [i, table.get(i)]));
        if (result !== undefined) return result;
      }
      return NO_VALUES;
    },
  };
}
