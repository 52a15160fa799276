import { ArgumentError, LibraryError, LuaError, NATIVE_SITE, READ_ONLY_TABLE, toLuaError } from '../errors';
import { next, nextIndexed } from '../iteration';
import type { Machine } from '../machine';
import { toNumber, toText } from '../numbers';
import { type Budget, LuaTable } from '../table';
import { all, type Frame, first, isTruthy, NULL, type Results, typeName, type Value } from '../values';
import {
  type Arguments,
  checkAny,
  checkInteger,
  checkOption,
  checkString,
  checkTable,
  type Functions,
  MAX_VALUES,
  untilNul,
} from './arguments';

const MAX_BASE = 36;
const UINT64_RANGE = 2 ** 64;

/** What `tostring` gives without a metamethod. */
export function describe({ identities }: Machine, value: Value): string {
  if (value === undefined) return 'nil';
  if (value === NULL) return 'userdata: (nil)';
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'string' || typeof value === 'number') return toText(value) as string;
  return `${typeName(value)}: 0x${identities.of(value).toString(16).padStart(12, '0')}`;
}

/** C's `strtoul`. */
function parseInBase(text: string, base: number): number | undefined {
  const match = /^[ \t-\r]*([+-]?)([\da-z]+)[ \t-\r]*$/i.exec(untilNul(text));
  if (!match) return undefined;
  const digits = base === 16 ? match[2].replace(/^0x(?=.)/i, '') : match[2];
  for (const digit of digits) if (Number.parseInt(digit, MAX_BASE) >= base) return undefined;
  const value = Math.min(Number.parseInt(digits, base), UINT64_RANGE);
  return match[1] === '-' && value > 0 && value < UINT64_RANGE ? UINT64_RANGE - value : value;
}

function tonumber(...args: Arguments): Value {
  const base = args.length < 2 ? 10 : checkInteger(args, 1, 10);
  if (base === 10) return toNumber(checkAny(args, 0));
  const text = checkString(args, 0);
  if (base < 2 || base > MAX_BASE) throw new ArgumentError(1, 'base out of range');
  return parseInBase(text, base);
}

function unpack(args: Arguments): Value[] {
  const table = checkTable(args, 0);
  const from = checkInteger(args, 1, 1);
  const to = args[2] === undefined ? table.length : checkInteger(args, 2);
  if (to - from + 1 + args.length > MAX_VALUES) throw new LibraryError('too many results to unpack');
  const values: Value[] = [];
  for (let i = from; i <= to; i++) values.push(table.get(i));
  return values;
}

function select(...args: Arguments): Results {
  if (typeof args[0] === 'string' && args[0].startsWith('#')) return args.length - 1;
  const given = checkInteger(args, 0);
  const from = given < 0 ? args.length + given : given;
  if (from < 1) throw new ArgumentError(0, 'index out of range');
  return args.slice(from);
}

function setmetatable(...args: Arguments): Value {
  const table = checkTable(args, 0);
  const metatable = args[1];
  if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
    throw new ArgumentError(1, 'nil or table expected');
  }
  if (table.metatable?.get('__metatable') !== undefined)
    throw new LibraryError('cannot change a protected metatable');
  if (table.isReadOnly) throw new LuaError(READ_ONLY_TABLE);
  table.metatable = metatable;
  return table;
}

/** Errors from inside the virtual machine have no position when a library function causes them. */
export function rawSet(table: LuaTable, key: Value, value: Value, budget?: Budget): void {
  try {
    table.set(key, value, budget);
  } catch (error) {
    throw toLuaError(error, NATIVE_SITE);
  }
}

export function baseFunctions(machine: Machine): Functions {
  function* throughMetamethod(handler: Value, value: Value): Frame {
    return first(yield* machine.callBack(handler, [value]));
  }
  const kilobytes = (): number => machine.host.usedBytes() / 1024;

  return {
    next,
    select,
    setmetatable,
    tonumber,
    unpack: (...args) => machine.reserveList(unpack(args)),
    type: (...args) => typeName(checkAny(args, 0)),
    pairs: (...args) => [next, checkTable(args, 0), undefined],
    ipairs: (...args) => [nextIndexed, checkTable(args, 0), 0],
    rawequal: (...args) => checkAny(args, 0) === checkAny(args, 1),
    rawget: (...args) => checkTable(args, 0).get(checkAny(args, 1)),
    rawset(...args) {
      rawSet(checkTable(args, 0), checkAny(args, 1), checkAny(args, 2), machine);
      return args[0];
    },
    assert(...args) {
      if (isTruthy(checkAny(args, 0))) return args;
      throw new LibraryError(untilNul(checkString(args, 1, 'assertion failed!')));
    },
    getmetatable(...args) {
      const metatable = machine.metatableOf(checkAny(args, 0));
      return metatable?.get('__metatable') ?? metatable;
    },
    tostring(...args) {
      const handler = machine.metatableOf(checkAny(args, 0))?.get('__tostring');
      return handler === undefined ? describe(machine, args[0]) : throughMetamethod(handler, args[0]);
    },
    gcinfo: () => Math.floor(kilobytes()),
    // V8 decides when to collect.
    collectgarbage(...args) {
      const choices = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'] as const;
      const option = checkOption(args, 0, choices, 'collect');
      return option === 'count' ? kilobytes() : option === 'step' || 0;
    },
  };
}

/** The functions that need their caller to have a frame. */
export function errorFunctions(machine: Machine): Functions {
  function* protect(callee: Value, args: Arguments): Generator<Frame | undefined, Arguments, Results> {
    try {
      return [true, ...all(yield* machine.callBack(callee, args))];
    } catch (thrown) {
      return [false, machine.caught(thrown)];
    }
  }

  return {
    error(...args) {
      const level = checkInteger(args, 1, 1);
      const text = toText(args[0]);
      if (text === undefined || level <= 0) throw new LuaError(args[0]);
      const site = level === 1 ? machine.site : machine.thread.sites.at(1 - level);
      throw new LuaError((site?.prefix ?? '') + text);
    },
    *pcall(...args) {
      const results = yield* protect(checkAny(args, 0), args.slice(1));
      // Redis's `pcall` gives the text of an error reply, as scripts older than error tables expect.
      const [succeeded, error] = results;
      const text = !succeeded && error instanceof LuaTable ? toText(error.get('err')) : undefined;
      return text === undefined ? results : [false, text];
    },
    *xpcall(...args) {
      const handler = checkAny(args, 1);
      const results = yield* protect(args[0], []);
      if (results[0]) return results;
      const [wasHandled, outcome] = yield* protect(handler, [results[1]]);
      return [false, wasHandled ? outcome : 'error in error handling'];
    },
  };
}
