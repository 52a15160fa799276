import { ReplyError } from '../../../../base/errors';
import { isList, type PlainValue } from '../value';

export type Arity = readonly [least: number, most: number];

export interface BuiltIn {
  readonly arity: Arity;
  call(args: readonly PlainValue[]): PlainValue;
}

export type BuiltIns = Readonly<Record<string, BuiltIn>>;

export function unary(compute: (value: PlainValue) => PlainValue): BuiltIn {
  return { arity: [1, 1], call: (args) => compute(args[0]) };
}

/** Redis's numbers for the types, which its errors show. */
enum TypeCode {
  Number = 1,
  String = 3,
  Null = 4,
  List = 6,
  Map = 10,
}

function typeCode(value: PlainValue): TypeCode {
  if (typeof value === 'number') return TypeCode.Number;
  if (typeof value === 'string') return TypeCode.String;
  if (value === null) return TypeCode.Null;
  return isList(value) ? TypeCode.List : TypeCode.Map;
}

function wrongType(name: string, value: PlainValue, index: number, check: string): ReplyError {
  return new ReplyError(
    `Invalid type (${typeCode(value)}) for argument ${index} in function '${name}'. VALIDATE_ARG__${check} was false.`,
  );
}

export function stringArgument(name: string, args: readonly PlainValue[], index: number): string {
  const value = args[index];
  if (typeof value !== 'string') throw wrongType(name, value, index, 'STRING(v, 0)');
  return value;
}

export function numberArgument(name: string, args: readonly PlainValue[], index: number): number {
  const value = args[index];
  if (typeof value !== 'number') throw wrongType(name, value, index, 'TYPE(v, RSValue_Number)');
  return value;
}
