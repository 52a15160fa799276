// What compiled code calls for all that is more than an operator of JavaScript's. A method returns a frame only
// when it has to call a metamethod.

import { LibraryError, READ_ONLY_TABLE, type Site } from './errors';
import { type Machine, SOLID_BYTES } from './machine';
import { power, toNumber, toText } from './numbers';
import { LuaTable } from './table';
import { type Frame, first, isTruthy, typeName, type Value } from './values';

const MAX_METATABLE_CHAIN = 100;
/** Arguments lie on JavaScript's stack, which must keep room for whatever the host does in a call. */
const MAX_SPREAD = 16_384;

export const ARITHMETIC = {
  __add: (a: number, b: number): number => a + b,
  __sub: (a: number, b: number): number => a - b,
  __mul: (a: number, b: number): number => a * b,
  __div: (a: number, b: number): number => a / b,
  __mod: (a: number, b: number): number => a - Math.floor(a / b) * b,
  __pow: power,
  __unm: (a: number): number => -a,
};

export const EVENTS: Readonly<Record<string, keyof typeof ARITHMETIC>> = {
  '+': '__add',
  '-': '__sub',
  '*': '__mul',
  '/': '__div',
  '%': '__mod',
  '^': '__pow',
};

const isFalsy = (value: Value): boolean => !isTruthy(value);

/** The `__index` of a table of globals. */
export function refuseMissingGlobal(_table: Value, key: Value): never {
  const name = toText(key);
  if (name === undefined)
    throw new LibraryError('Second argument to luaProtectedTableError must be a string or number');
  throw new LibraryError(`Script attempted to access nonexistent global variable '${name}'`);
}

export class Operators {
  constructor(private readonly machine: Machine) {}

  /** Wraps a call's last argument, so that the site is noted after the calls among the arguments. */
  at<Last>(site: Site, last: Last): Last {
    this.machine.site = site;
    return last;
  }

  /** The same, where the last argument is any number of values. */
  spreadAt(site: Site, values: readonly Value[]): readonly Value[] {
    this.machine.site = site;
    if (values.length > MAX_SPREAD) throw new LibraryError('stack overflow');
    return this.machine.reserveList(values);
  }

  index(object: Value, key: Value, site: Site): Value | Frame {
    if (object instanceof LuaTable) {
      const value = object.get(key);
      if (value !== undefined || object.metatable === undefined) return value;
    }
    return this.indexThroughMetatables(object, key, site);
  }

  assign(object: Value, key: Value, value: Value, site: Site): Frame | undefined {
    this.machine.site = site;
    if (!(object instanceof LuaTable) || object.metatable !== undefined) {
      return this.assignThroughMetatables(object, key, value, site);
    }
    object.set(key, value, this.machine);
    return undefined;
  }

  /** A constructor's `[key] = value`. The items after `stored` up to `read` are stored later in Lua, and so win. */
  setField(table: LuaTable, key: Value, value: Value, stored: number, read: number, site: Site): void {
    this.machine.site = site;
    if (typeof key !== 'number' || !Number.isInteger(key) || key <= stored || key > read)
      table.set(key, value);
  }

  /** Ends a constructor with all the results of its last expression. */
  append(table: LuaTable, from: number, values: readonly Value[]): void {
    table.growArray(from + this.machine.reserveList(values).length);
    for (let i = 0; i < values.length; i++) table.array[from + i] = values[i];
  }

  /** The `arg` of a variadic function. */
  pack(values: readonly Value[]): LuaTable {
    const table = LuaTable.sized(values.length, 1);
    this.append(table, 0, values);
    table.set('n', values.length);
    return table;
  }

  length(value: Value, site: Site): number {
    if (typeof value === 'string') return value.length;
    if (value instanceof LuaTable) return value.length;
    throw this.machine.misuse('get length of', value, site);
  }

  /** `compute` is the event's function in `ARITHMETIC`, which is slow to look up by a name that varies. */
  arithmetic(
    event: string,
    compute: (a: number, b: number) => number,
    a: Value,
    b: Value,
    site: Site,
  ): Value | Frame {
    const x = toNumber(a);
    const y = toNumber(b);
    if (x !== undefined && y !== undefined) return compute(x, y);
    return this.binary(event, 'perform arithmetic on', a, b, site, x === undefined ? 0 : 1);
  }

  concat(a: Value, b: Value, site: Site): Value | Frame {
    const left = toText(a);
    const right = toText(b);
    if (left === undefined || right === undefined) {
      return this.binary('__concat', 'concatenate', a, b, site, left === undefined ? 0 : 1);
    }
    return left.length + right.length < SOLID_BYTES ? left + right : this.concatLong(left, right, site);
  }

  equal(a: Value, b: Value, site: Site): boolean | Frame {
    if (a === b) return true;
    const handler =
      a instanceof LuaTable && b instanceof LuaTable ? this.sharedHandler('__eq', a, b) : undefined;
    return handler !== undefined && this.metamethod(handler, [a, b], site, isTruthy);
  }

  less(a: Value, b: Value, site: Site): boolean | Frame {
    if (typeof a === typeof b && (typeof a === 'string' || typeof a === 'number')) return a < (b as typeof a);
    const handler = this.sharedHandler('__lt', a, b);
    if (handler === undefined) throw this.incomparable(a, b, site);
    return this.metamethod(handler, [a, b], site, isTruthy);
  }

  lessOrEqual(a: Value, b: Value, site: Site): boolean | Frame {
    if (typeof a === typeof b && (typeof a === 'string' || typeof a === 'number'))
      return a <= (b as typeof a);
    const handler = this.sharedHandler('__le', a, b);
    if (handler !== undefined) return this.metamethod(handler, [a, b], site, isTruthy);
    const opposite = this.sharedHandler('__lt', a, b);
    if (opposite === undefined) throw this.incomparable(a, b, site);
    return this.metamethod(opposite, [b, a], site, isFalsy);
  }

  /** One of the three numbers of a numeric `for`. */
  loopBound(value: Value, role: string, site: Site): number {
    const bound = toNumber(value);
    if (bound !== undefined) return bound;
    this.machine.site = site;
    throw new LibraryError(`'for' ${role} must be a number`);
  }

  private concatLong(left: string, right: string, site: Site): string {
    this.machine.site = site;
    this.machine.reserve(left.length + right.length);
    return [left, right].join('');
  }

  private indexThroughMetatables(start: Value, key: Value, site: Site): Value | Frame {
    const { machine } = this;
    let object = start;
    for (let links = 0; links < MAX_METATABLE_CHAIN; links++) {
      const own = object instanceof LuaTable ? object.get(key) : undefined;
      if (own !== undefined) return own;
      const handler = machine.metatableOf(object)?.get('__index');
      if (handler === undefined) {
        if (object instanceof LuaTable) return undefined;
        throw machine.misuse('index', object, site, links);
      }
      // Reading a missing global is the one metamethod that code compiled without any can meet.
      if (handler === refuseMissingGlobal) this.at(site, refuseMissingGlobal)(object, key);
      if (typeof handler === 'function') return this.metamethod(handler, [object, key], site);
      object = handler;
    }
    machine.site = site;
    throw new LibraryError('loop in gettable');
  }

  private assignThroughMetatables(start: Value, key: Value, value: Value, site: Site): Frame | undefined {
    let object = start;
    for (let links = 0; links < MAX_METATABLE_CHAIN; links++) {
      if (!(object instanceof LuaTable)) throw this.machine.misuse('index', object, site, links);
      if (object.isReadOnly) throw new LibraryError(READ_ONLY_TABLE);
      const handler = object.get(key) === undefined ? object.metatable?.get('__newindex') : undefined;
      if (handler === undefined) return void object.set(key, value, this.machine);
      if (typeof handler === 'function') return this.metamethod(handler, [object, key, value], site);
      object = handler;
    }
    throw new LibraryError('loop in settable');
  }

  private binary(
    event: string,
    action: string,
    a: Value,
    b: Value,
    site: Site,
    culprit: 0 | 1,
  ): Value | Frame {
    const { machine } = this;
    const handler = machine.metatableOf(a)?.get(event) ?? machine.metatableOf(b)?.get(event);
    if (handler === undefined) throw machine.misuse(action, culprit === 0 ? a : b, site, culprit);
    return this.metamethod(handler, [a, b], site);
  }

  private sharedHandler(event: string, a: Value, b: Value): Value {
    const handler = this.machine.metatableOf(a)?.get(event);
    return handler === this.machine.metatableOf(b)?.get(event) ? handler : undefined;
  }

  private incomparable(a: Value, b: Value, site: Site): LibraryError {
    this.machine.site = site;
    const [left, right] = [typeName(a), typeName(b)];
    return new LibraryError(
      `attempt to compare ${left === right ? `two ${left} values` : `${left} with ${right}`}`,
    );
  }

  private *metamethod(handler: Value, args: Value[], site: Site, convert?: (value: Value) => boolean): Frame {
    const value = first(yield* this.machine.callBack(handler, args, { ...site, operands: [] }));
    return convert ? convert(value) : value;
  }
}
