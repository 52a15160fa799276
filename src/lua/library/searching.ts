// The functions of the string library that take patterns.

import { ArgumentError, LibraryError, NATIVE_SITE } from '../errors';
import type { Machine } from '../machine';
import { toText } from '../numbers';
import { Operators } from '../operators';
import { LuaTable } from '../table';
import {
  type Frame,
  first,
  isFrame,
  isTruthy,
  type LuaFunction,
  NO_VALUES,
  type Results,
  typeName,
} from '../values';
import {
  type Arguments,
  checkInteger,
  checkPosition,
  checkString,
  type Functions,
  untilNul,
} from './arguments';
import { Output } from './output';
import { Matcher, NO_MATCH } from './patterns';

const SPECIALS = /[\^$*+?.([%-]/;

/** Negative positions count from the end. */
export function absolute(position: number, length: number): number {
  return position < 0 ? Math.max(0, length + position + 1) : position;
}

/** Fills the captures into a replacement string. */
function expand(
  template: string,
  matcher: Matcher,
  subject: string,
  start: number,
  end: number,
  output: Output,
): void {
  let done = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', done)) {
    const symbol = template[at + 1] ?? '\0';
    output.add(template.slice(done, at));
    if (symbol < '0' || symbol > '9') output.add(symbol);
    else if (symbol === '0') output.add(subject.slice(start, end));
    else output.add(toText(matcher.capture(Number(symbol) - 1, start, end)) as string);
    done = at + 2;
  }
  output.add(template.slice(done));
}

/** A table is indexed by the first capture alone. */
function capturesFor(
  source: LuaTable | LuaFunction,
  matcher: Matcher,
  start: number,
  end: number,
): Arguments {
  return source instanceof LuaTable ? [matcher.capture(0, start, end)] : matcher.captures(start, end);
}

export function searchingFunctions(machine: Machine): Functions {
  const operators = new Operators(machine);

  function search(args: Arguments, wantsPosition: boolean): Results {
    const subject = checkString(args, 0);
    const given = checkString(args, 1);
    const pattern = untilNul(given);
    let start = Math.min(
      Math.max(absolute(checkPosition(args, 2, 1), subject.length) - 1, 0),
      subject.length,
    );
    if (wantsPosition && (isTruthy(args[3]) || !SPECIALS.test(pattern))) {
      const found = subject.indexOf(given, start);
      machine.spend(((found < 0 ? subject.length : found) - start) >> 6);
      return found < 0 ? undefined : [found + 1, found + given.length];
    }
    const isAnchored = pattern.startsWith('^');
    const matcher = new Matcher(machine, subject, isAnchored ? pattern.slice(1) : pattern);
    do {
      const end = matcher.matchAt(start);
      if (end === NO_MATCH) continue;
      return wantsPosition
        ? [start + 1, end, ...matcher.captures(start, end, 0)]
        : matcher.captures(start, end);
    } while (start++ < subject.length && !isAnchored);
    return undefined;
  }

  function gmatch(...args: Arguments): LuaFunction {
    const subject = checkString(args, 0);
    const pattern = untilNul(checkString(args, 1));
    let from = 0;
    return () => {
      const matcher = new Matcher(machine, subject, pattern);
      for (let start = from; start <= subject.length; start++) {
        const end = matcher.matchAt(start);
        if (end === NO_MATCH) continue;
        from = end === start ? end + 1 : end;
        return matcher.captures(start, end);
      }
      return NO_VALUES;
    };
  }

  function* lookUp(
    source: LuaTable | LuaFunction,
    captures: Arguments,
  ): Generator<Frame | undefined, string | undefined, Results> {
    const found =
      source instanceof LuaTable
        ? operators.index(source, captures[0], NATIVE_SITE)
        : machine.callBack(source, captures);
    const { site } = machine;
    const value = first(
      isFrame(found) ? yield* found as Generator<Frame | undefined, Results, Results> : found,
    );
    machine.site = site;
    const text = toText(value);
    if (text === undefined && isTruthy(value))
      throw new LibraryError(`invalid replacement value (a ${typeName(value)})`);
    return text;
  }

  function* gsub(...args: Arguments): Frame {
    const subject = checkString(args, 0);
    const pattern = untilNul(checkString(args, 1));
    const limit = checkInteger(args, 3, subject.length + 1);
    const replacement = toText(args[2]) ?? args[2];
    if (
      typeof replacement !== 'string' &&
      typeof replacement !== 'function' &&
      !(replacement instanceof LuaTable)
    ) {
      throw new ArgumentError(2, 'string/function/table expected');
    }
    const isAnchored = pattern.startsWith('^');
    const matcher = new Matcher(machine, subject, isAnchored ? pattern.slice(1) : pattern);
    const output = new Output(machine);
    let count = 0;
    let copied = 0;
    for (let start = 0; start <= subject.length && count < limit; ) {
      const end = matcher.matchAt(start);
      if (end !== NO_MATCH) {
        count++;
        output.add(subject.slice(copied, start));
        copied = end;
        if (typeof replacement === 'string') expand(replacement, matcher, subject, start, end, output);
        else {
          const found = yield* lookUp(replacement, capturesFor(replacement, matcher, start, end));
          output.add(found ?? subject.slice(start, end));
        }
      }
      if (isAnchored) break;
      start = Math.max(end, start + 1);
      if (machine.fuel < 0) yield;
    }
    output.add(subject.slice(copied));
    return [output.toString(), count];
  }

  return {
    find: (...args) => search(args, true),
    match: (...args) => search(args, false),
    gmatch,
    gfind: gmatch,
    gsub,
  };
}
