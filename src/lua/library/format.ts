import { exponential, fixed, general } from '../../base/numbers/printf';
import { ArgumentError, LibraryError } from '../errors';
import type { Machine } from '../machine';
import { isNegative, truncateToInt64 } from '../numbers';
import { type Arguments, checkNumber, checkString, untilNul } from './arguments';
import { Output } from './output';

const MAX_FLAGS = 5;
const DEFAULT_DECIMALS = 6;
/** A string of this length is copied as it is, NULs and all, unless a precision is given. */
const LONG_STRING = 100;
const QUOTED: Readonly<Record<string, string>> = { '\r': '\\r', '\0': '\\000' };

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly conversion: string;
}

function pad({ flags, width }: Directive, prefix: string, body: string, mayUseZeros: boolean): string {
  if (flags.includes('-')) return (prefix + body).padEnd(width);
  if (mayUseZeros && flags.includes('0')) return prefix + body.padStart(width - prefix.length, '0');
  return (prefix + body).padStart(width);
}

function signOf(isBelowZero: boolean, { flags }: Directive): string {
  if (isBelowZero) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function padInteger(directive: Directive, prefix: string, digits: string): string {
  const { precision } = directive;
  const shown = precision === 0 && digits === '0' ? '' : digits.padStart(precision ?? 0, '0');
  return pad(directive, prefix, shown, precision === undefined);
}

function signed(directive: Directive, value: number): string {
  const digits = String(
    Math.abs(value) <= Number.MAX_SAFE_INTEGER ? Math.trunc(value) : truncateToInt64(value),
  );
  return padInteger(directive, signOf(value <= -1, directive), digits.replace('-', ''));
}

function unsigned(directive: Directive, value: number, radix: number): string {
  const bits =
    value >= 2 ** 63 && value < 2 ** 64 ? BigInt(value) : BigInt.asUintN(64, truncateToInt64(value));
  const isMarked = directive.flags.includes('#') && bits !== 0n;
  const digits = (isMarked && radix === 8 ? '0' : '') + bits.toString(radix);
  return padInteger(directive, isMarked && radix === 16 ? '0x' : '', digits);
}

function floating(directive: Directive, value: number, style: string): string {
  const { flags, precision = DEFAULT_DECIMALS } = directive;
  const sign = signOf(isNegative(value), directive);
  if (!Number.isFinite(value)) return pad(directive, sign, Number.isNaN(value) ? 'nan' : 'inf', false);
  const magnitude = Math.abs(value);
  const keepsPoint = flags.includes('#');
  const body =
    style === 'g'
      ? general(magnitude, precision || 1, keepsPoint)
      : (style === 'e' ? exponential : fixed)(magnitude, precision);
  return pad(directive, sign, keepsPoint && !body.includes('.') ? body.replace(/e|$/, '.$&') : body, true);
}

function convert(directive: Directive, args: Arguments, index: number): string {
  const { conversion, precision } = directive;
  switch (conversion) {
    case 'c':
      return untilNul(pad(directive, '', String.fromCharCode(checkNumber(args, index) & 0xff), false));
    case 'd':
    case 'i':
      return signed(directive, checkNumber(args, index));
    case 'o':
      return unsigned(directive, checkNumber(args, index), 8);
    case 'u':
      return unsigned(directive, checkNumber(args, index), 10);
    case 'x':
      return unsigned(directive, checkNumber(args, index), 16);
    case 'e':
    case 'f':
    case 'g':
      return floating(directive, checkNumber(args, index), conversion);
    case 'X':
    case 'E':
    case 'G':
      return convert({ ...directive, conversion: conversion.toLowerCase() }, args, index).toUpperCase();
    case 's': {
      const text = checkString(args, index);
      if (precision === undefined && text.length >= LONG_STRING) return text;
      return pad(directive, '', untilNul(text.slice(0, precision)), false);
    }
    default:
      throw new LibraryError(`invalid option '%${conversion}' to 'format'`);
  }
}

function quote(text: string, output: Output): void {
  output.add('"');
  for (const [piece] of text.matchAll(/["\\\n\r\0]|[^"\\\n\r\0]+/g)) {
    output.add(/^["\\\n\r\0]/.test(piece) ? (QUOTED[piece] ?? `\\${piece}`) : piece);
  }
  output.add('"');
}

export function format(machine: Machine, args: Arguments): string {
  const template = checkString(args, 0);
  const output = new Output(machine);
  const syntax = /([-+ #0]*)(\d*)(?:\.(\d*))?(.?)/sy;
  let done = 0;
  let index = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', done)) {
    output.add(template.slice(done, at));
    syntax.lastIndex = at + 1;
    const [whole, flags, width, precision, conversion] = syntax.exec(template) as RegExpExecArray;
    done = syntax.lastIndex;
    if (whole === '%') {
      output.add('%');
      continue;
    }
    if (++index >= args.length) throw new ArgumentError(index, 'no value');
    if (flags.length > MAX_FLAGS) throw new LibraryError('invalid format (repeated flags)');
    if (width.length > 2 || precision?.length > 2)
      throw new LibraryError('invalid format (width or precision too long)');
    const directive = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      conversion,
    };
    if (conversion === 'q') quote(checkString(args, index), output);
    else output.add(convert(directive, args, index));
  }
  output.add(template.slice(done));
  return output.toString();
}
