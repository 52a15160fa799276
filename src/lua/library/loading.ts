// Code that is compiled at run time.

import { compile, MAX_SOURCE_BYTES } from '../compiler';
import { CompileError } from '../errors';
import type { Machine } from '../machine';
import { toText } from '../numbers';
import type { LuaTable } from '../table';
import { first, type Results } from '../values';
import { checkFunction, checkString, type Functions, untilNul } from './arguments';

export function loadingFunctions(machine: Machine, globals: LuaTable): Functions {
  function loadText(text: string, source: string): Results {
    try {
      return compile(machine, text, { source: untilNul(source), globals, isDynamic: true }).main;
    } catch (error) {
      if (error instanceof CompileError) return [undefined, error.message];
      throw error;
    }
  }

  return {
    loadstring(...args) {
      const text = checkString(args, 0);
      return loadText(text, checkString(args, 1, text));
    },
    *load(...args) {
      const source = checkString(args, 1, '=(load)');
      const reader = checkFunction(args, 0);
      let text = '';
      while (text.length <= MAX_SOURCE_BYTES) {
        const piece = toText(first(yield* machine.callBack(reader, [])) ?? '');
        if (piece === undefined)
          return [undefined, `${machine.site.prefix}reader function must return a string`];
        if (piece === '') break;
        text += piece;
      }
      return loadText(text, source);
    },
  };
}
