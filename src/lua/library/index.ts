import type { Machine } from '../machine';
import { refuseMissingGlobal } from '../operators';
import { LuaTable } from '../table';
import type { Value } from '../values';
import { baseFunctions, errorFunctions } from './base';
import { bitFunctions } from './bit';
import { cjsonFields } from './cjson';
import { cmsgpackFields } from './cmsgpack';
import { coroutineFunctions } from './coroutine';
import { loadingFunctions } from './loading';
import { mathFunctions } from './math';
import { searchingFunctions } from './searching';
import { stringFunctions } from './string';
import { structFunctions } from './struct';
import { tableFunctions } from './table';

export type Fields = Readonly<Record<string, Value>>;

export function readOnly(table: LuaTable): LuaTable {
  table.isReadOnly = true;
  return table;
}

/** Makes a table read-only, and reading a field that it lacks an error. */
export function strict(table: LuaTable): LuaTable {
  table.metatable = readOnly(LuaTable.with('__index', refuseMissingGlobal));
  return readOnly(table);
}

/** Tells the compiler that these functions return no frame, except for those that are generators. */
export function leaves(machine: Machine, fields: Fields): Fields {
  for (const value of Object.values(fields)) {
    if (typeof value === 'function' && value.constructor === Function) machine.leaves.add(value);
  }
  return fields;
}

/** Once for each machine. */
export function standardLibraries(machine: Machine): Fields {
  const library = (fields: Fields): LuaTable => readOnly(LuaTable.of(leaves(machine, fields)));
  const string = library({ ...stringFunctions(machine), ...searchingFunctions(machine) });
  machine.stringMetatable = readOnly(LuaTable.with('__index', string));
  return {
    ...leaves(machine, baseFunctions(machine)),
    ...errorFunctions(machine),
    _VERSION: 'Lua 5.1',
    string,
    coroutine: readOnly(LuaTable.of(coroutineFunctions(machine))),
    table: library(tableFunctions(machine)),
    math: library({ ...mathFunctions(machine), pi: Math.PI, huge: Infinity }),
    os: library({ clock: () => machine.host.elapsedSeconds() }),
    bit: library(bitFunctions()),
    struct: library(structFunctions(machine)),
    cjson: library(cjsonFields(machine)),
    cmsgpack: library(cmsgpackFields(machine)),
  };
}

/** A read-only table of globals, which what is loaded at run time shares. */
export function createGlobals(machine: Machine, given: Fields): LuaTable {
  const globals = new LuaTable();
  const fields = { ...given, ...loadingFunctions(machine, globals), _G: globals };
  for (const [name, value] of Object.entries(fields)) globals.set(name, value);
  return strict(globals);
}
