import { ArgumentError, LibraryError } from '../errors';
import type { Machine } from '../machine';
import { isNegative, power } from '../numbers';
import { type LuaFunction, NO_VALUES } from '../values';
import { type Arguments, checkInteger, checkNumber, type Functions } from './arguments';

const RADIANS_PER_DEGREE = Math.PI / 180;
const SAME_AS_JAVASCRIPT = 'abs acos asin atan cos cosh exp log log10 sin sinh sqrt tan tanh';
/** The generator of POSIX's `lrand48`, which Redis uses so that a seed gives the same numbers everywhere. */
const RAND48 = { multiplier: 0x5deece66dn, increment: 0xbn, seedLow: 0x330en, max: 0x7fffffff };

/** In two steps, as the power of two alone may overflow. */
function scale(value: number, exponent: number): number {
  const half = Math.max(-1022, Math.min(1023, exponent >> 1));
  return value === 0 ? value : value * 2 ** half * 2 ** (exponent - half);
}

function frexp(value: number): [number, number] {
  if (value === 0 || !Number.isFinite(value)) return [value, 0];
  let exponent = Math.floor(Math.log2(Math.abs(value))) + 1;
  if (Math.abs(scale(value, -exponent)) < 0.5) exponent--;
  return [scale(value, -exponent), exponent];
}

function extreme(args: Arguments, sign: 1 | -1): number {
  let best = checkNumber(args, 0);
  for (let i = 1; i < args.length; i++) {
    const value = checkNumber(args, i);
    if (value * sign > best * sign) best = value;
  }
  return best;
}

function randomFunctions(machine: Machine): Functions {
  let state: bigint | undefined;

  function fraction(): number {
    if (state === undefined) return machine.host.random();
    state = BigInt.asUintN(48, state * RAND48.multiplier + RAND48.increment);
    return (Number(state >> 17n) % RAND48.max) / RAND48.max;
  }

  return {
    randomseed(...args) {
      if (state === undefined) machine.undo.push(() => (state = undefined));
      state = (BigInt(checkInteger(args, 0) >>> 0) << 16n) | RAND48.seedLow;
      return NO_VALUES;
    },
    random(...args) {
      const drawn = fraction();
      if (args.length === 0) return drawn;
      if (args.length > 2) throw new LibraryError('wrong number of arguments');
      const low = args.length === 2 ? checkInteger(args, 0) : 1;
      const high = checkInteger(args, args.length - 1);
      if (low > high) throw new ArgumentError(args.length - 1, 'interval is empty');
      return Math.floor(drawn * (high - low + 1)) + low;
    },
  };
}

export function mathFunctions(machine: Machine): Functions {
  const shared = SAME_AS_JAVASCRIPT.split(' ').map((name): [string, LuaFunction] => {
    const compute = Math[name as 'abs'];
    return [name, (...args) => compute(checkNumber(args, 0))];
  });
  const fmod: LuaFunction = (...args) => checkNumber(args, 0) % checkNumber(args, 1);
  return {
    ...Object.fromEntries(shared),
    ...randomFunctions(machine),
    floor: (...args) => Math.floor(checkNumber(args, 0)),
    ceil: (...args) => Math.ceil(checkNumber(args, 0)),
    max: (...args) => extreme(args, 1),
    min: (...args) => extreme(args, -1),
    fmod,
    mod: fmod,
    pow: (...args) => power(checkNumber(args, 0), checkNumber(args, 1)),
    atan2: (...args) => Math.atan2(checkNumber(args, 0), checkNumber(args, 1)),
    deg: (...args) => checkNumber(args, 0) / RADIANS_PER_DEGREE,
    rad: (...args) => checkNumber(args, 0) * RADIANS_PER_DEGREE,
    frexp: (...args) => frexp(checkNumber(args, 0)),
    ldexp: (...args) => scale(checkNumber(args, 0), checkInteger(args, 1)),
    modf(...args) {
      const value = checkNumber(args, 0);
      const zero = isNegative(value) ? -0 : 0;
      return [Math.trunc(value), Math.abs(value) === Infinity ? zero : value % 1];
    },
  };
}
