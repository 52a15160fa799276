/** The classes of values that hold other values. Each adds itself, where it is declared. */
// biome-ignore lint/suspicious/noEmptyInterface: it is merged with those declarations.
export interface Containers {}

/** nil is `undefined`, and a string is a byte string. Nothing else of JavaScript's ever reaches a script. */
export type Value =
  undefined | boolean | number | string | LuaFunction | Containers[keyof Containers] | Userdata;

/** One value, or an array of any number of them. */
export type Results = Value | readonly Value[];

/** A call that has not run yet. It yields a call that it waits for, or nothing when its fuel is spent. */
export interface Frame extends Generator<Frame | undefined, Results | Frame, Results> {}

export type LuaFunction = (...args: Value[]) => Results | Frame;

export const NO_VALUES: readonly Value[] = [];

/** A value that is neither a table nor a primitive, and has nothing but an identity. */
export abstract class Opaque {
  abstract readonly typeName: 'thread' | 'userdata';
}

export class Userdata extends Opaque {
  readonly typeName = 'userdata';
}

/** `cjson.null`. */
export const NULL: Userdata = new Userdata();

/** Lets `instanceof`, which V8 inlines, recognise any generator. */
function AnyGenerator(): void {}
AnyGenerator.prototype = Object.getPrototypeOf(function* () {}).prototype;

export function isFrame(result: Results | Frame): result is Frame {
  return result instanceof AnyGenerator;
}

export function first(results: Results): Value {
  return Array.isArray(results) ? results[0] : (results as Value);
}

export function all(results: Results): readonly Value[] {
  return Array.isArray(results) ? results : [results as Value];
}

export function isTruthy(value: Value): boolean {
  return value !== undefined && value !== false;
}

export function typeName(value: Value): string {
  if (value === undefined) return 'nil';
  if (typeof value !== 'object') return typeof value;
  return value instanceof Opaque ? value.typeName : 'table';
}
