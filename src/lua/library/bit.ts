import type { LuaFunction } from '../values';
import { type Arguments, checkNumber, type Functions } from './arguments';

/** Adding this rounds a double to a whole number, halves to even, and leaves that in its lowest 32 bits. */
const ROUNDER = 2 ** 52 + 2 ** 51;
const HEX_DIGITS = 8;

function bits(args: Arguments, index: number, fallback?: number): number {
  const value = checkNumber(args, index, fallback);
  if ((value | 0) === value) return value | 0;
  const double = new DataView(new ArrayBuffer(8));
  double.setFloat64(0, value + ROUNDER);
  return double.getInt32(4);
}

function folding(combine: (a: number, b: number) => number): LuaFunction {
  return (...args) => {
    let result = bits(args, 0);
    for (let i = args.length - 1; i > 0; i--) result = combine(result, bits(args, i));
    return result;
  };
}

function shifting(shift: (value: number, count: number) => number): LuaFunction {
  return (...args) => shift(bits(args, 0), bits(args, 1)) | 0;
}

export function bitFunctions(): Functions {
  return {
    tobit: (...args) => bits(args, 0),
    bnot: (...args) => ~bits(args, 0),
    band: folding((a, b) => a & b),
    bor: folding((a, b) => a | b),
    bxor: folding((a, b) => a ^ b),
    lshift: shifting((value, count) => value << count),
    rshift: shifting((value, count) => value >>> count),
    arshift: shifting((value, count) => value >> count),
    rol: shifting((value, count) => (value << count) | (value >>> -count)),
    ror: shifting((value, count) => (value >>> count) | (value << -count)),
    bswap(...args) {
      const value = bits(args, 0);
      return (value >>> 24) | ((value >>> 8) & 0xff00) | ((value & 0xff00) << 8) | (value << 24);
    },
    tohex(...args) {
      const digits = (bits(args, 0) >>> 0).toString(16).padStart(HEX_DIGITS, '0');
      const count = args.length < 2 ? HEX_DIGITS : bits(args, 1);
      const shown = digits.slice(HEX_DIGITS - Math.min(Math.abs(count), HEX_DIGITS));
      return count < 0 ? shown.toUpperCase() : shown;
    },
  };
}
