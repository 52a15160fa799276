import { ArgumentError, LibraryError } from '../errors';
import type { Machine } from '../machine';
import {
  type Arguments,
  checkFunction,
  checkInteger,
  checkPosition,
  checkString,
  type Functions,
  MAX_VALUES,
} from './arguments';
import { format } from './format';
import { absolute } from './searching';

const CASE_BIT = 0x20;

export function bytesOf(text: string): Buffer {
  return Buffer.from(text, 'latin1');
}

/** Only ASCII letters have a case. */
function changeCase(machine: Machine, text: string, firstLetter: 'a' | 'A'): string {
  if (!/[\x80-\xff]/.test(text)) return firstLetter === 'a' ? text.toUpperCase() : text.toLowerCase();
  const low = firstLetter.charCodeAt(0);
  const bytes = bytesOf(text);
  for (let i = 0; i < bytes.length; i++) if (bytes[i] >= low && bytes[i] < low + 26) bytes[i] ^= CASE_BIT;
  return machine.adopt(bytes.toString('latin1'));
}

function range(text: string, from: number, to: number): string {
  return text.slice(Math.max(absolute(from, text.length), 1) - 1, absolute(to, text.length));
}

export function stringFunctions(machine: Machine): Functions {
  /** The first argument, of which a copy is about to be made. */
  function copied(args: Arguments): string {
    const text = checkString(args, 0);
    machine.reserve(text.length);
    return text;
  }

  return {
    len: (...args) => checkString(args, 0).length,
    sub: (...args) => range(checkString(args, 0), checkPosition(args, 1), checkPosition(args, 2, -1)),
    upper: (...args) => changeCase(machine, copied(args), 'a'),
    lower: (...args) => changeCase(machine, copied(args), 'A'),
    reverse: (...args) => machine.adopt(bytesOf(copied(args)).reverse().toString('latin1')),
    format: (...args) => format(machine, args),
    rep(...args) {
      const text = checkString(args, 0);
      const count = Math.max(0, checkInteger(args, 1));
      // Before `repeat`, which fails in its own way on the longest.
      machine.reserve(text.length * count);
      return machine.adopt(text.repeat(count));
    },
    byte(...args) {
      const text = checkString(args, 0);
      const from = checkPosition(args, 1, 1);
      const part = range(text, from, checkPosition(args, 2, from));
      if (part.length === 1) return part.charCodeAt(0);
      if (part.length + args.length > MAX_VALUES)
        throw new LibraryError('stack overflow (string slice too long)');
      return machine.reserveList([...bytesOf(part)]);
    },
    char(...args) {
      const bytes = args.map((_, i) => {
        const byte = checkInteger(args, i);
        if (byte < 0 || byte > 0xff) throw new ArgumentError(i, 'invalid value');
        return byte;
      });
      return String.fromCharCode(...bytes);
    },
    // In Redis the result is the bytecode of its own Lua, which it refuses to load.
    dump(...args) {
      checkFunction(args, 0);
      throw new LibraryError('unable to dump given function');
    },
  };
}
