import { ArgumentError } from '../errors';
import type { Machine } from '../machine';
import { DEFAULT_PRECISION } from '../numbers';
import { LuaTable } from '../table';
import { type LuaFunction, NULL, type Value } from '../values';
import { type Arguments, checkInteger, checkOption, checkString } from './arguments';
import { JsonDecoder } from './json-decoder';
import { JsonEncoder, JsonSettings } from './json-encoder';
import { ByteOutput } from './output';
import { Records } from './records';

const INT_MAX = 0x7fffffff;

type Reader = (args: Arguments, index: number) => Value;

function integer(min: number, max: number = INT_MAX): Reader {
  return (args, index) => {
    const value = checkInteger(args, index);
    if (value < min || value > max) throw new ArgumentError(0, `expected integer between ${min} and ${max}`);
    return value;
  };
}

function toggle(...more: string[]): Reader {
  return (args, index) => {
    if (typeof args[index] === 'boolean') return args[index];
    const choice = checkOption(args, index, ['off', 'on', ...more]);
    return more.includes(choice) ? choice : choice === 'on';
  };
}

function checkOnly(args: Arguments): void {
  if (args.length !== 1) throw new ArgumentError(0, 'expected 1 argument');
}

/** The fields of the `cjson` table. The settings of the shared one last until the script ends. */
export function cjsonFields(machine: Machine, isShared = true): Readonly<Record<string, Value>> {
  const defaults = new JsonSettings();
  let settings = defaults;
  const output = new ByteOutput(machine);
  const records = new Records(machine);

  /** A function that changes the settings that it is given values for, and returns them all. */
  function accessor(readers: Partial<Record<keyof JsonSettings, Reader>>): LuaFunction {
    const entries = Object.entries(readers) as [keyof JsonSettings, Reader][];
    return (...args) => {
      if (args.length > entries.length) throw new ArgumentError(entries.length, 'found too many arguments');
      if (isShared && settings === defaults) {
        settings = new JsonSettings();
        machine.undo.push(() => (settings = defaults));
      }
      return entries.map(([name, read], i) => {
        if (args[i] !== undefined) Object.assign(settings, { [name]: read(args, i) });
        return settings[name];
      });
    };
  }

  return {
    encode(...args) {
      checkOnly(args);
      return new JsonEncoder(output, settings).encode(args[0]);
    },
    decode(...args) {
      checkOnly(args);
      return new JsonDecoder(machine, settings, records, checkString(args, 0)).decode();
    },
    encode_sparse_array: accessor({
      convertsSparseArrays: toggle(),
      sparseRatio: integer(0),
      sparseSafeLength: integer(0),
    }),
    encode_max_depth: accessor({ encodeMaxDepth: integer(1) }),
    decode_max_depth: accessor({ decodeMaxDepth: integer(1) }),
    encode_number_precision: accessor({ precision: integer(1, DEFAULT_PRECISION) }),
    decode_array_with_array_mt: accessor({ marksArrays: toggle() }),
    encode_keep_buffer: accessor({ keepsBuffer: toggle() }),
    encode_invalid_numbers: accessor({ encodesInvalidNumbers: toggle('null') }),
    decode_invalid_numbers: accessor({ decodesInvalidNumbers: toggle() }),
    new: () => LuaTable.of(cjsonFields(machine, false)),
    null: NULL,
    _NAME: 'cjson',
    _VERSION: '2.1.0',
  };
}
