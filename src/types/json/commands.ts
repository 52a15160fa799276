// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import { type Deferred, lazyCommand } from '../../engine/modules/lazy';

const READ = Flag.ReadOnly | Flag.Quick;
const WRITE = Flag.Write | Flag.Quick;
const GROWING_WRITE = WRITE | Flag.DenyOom;

/** As in RedisJSON 8.0, handlers count their own arguments. So in MULTI, too few fail only their own command. */
function declare(syntax: string, flags: Flag, summary: string): Deferred {
  return lazyCommand({
    syntax,
    summary,
    flags,
    arity: -1,
    keys: flags & Flag.Write ? 'RW access update' : 'RO access',
  });
}

export const set = declare(
  'JSON.SET key path value [NX | XX] [FPHA <FP16 | BF16 | FP32 | FP64>]',
  GROWING_WRITE,
  'Stores a document, or sets or adds values inside one.',
);
export const mset = declare(
  'JSON.MSET key path value [key path value ...]',
  GROWING_WRITE,
  'Does several JSON.SETs: all of them, or none.',
);
export const merge = declare(
  'JSON.MERGE key path value',
  GROWING_WRITE,
  'Applies a JSON merge patch at a path.',
);
export const get = declare(
  'JSON.GET key [INDENT indent] [NEWLINE newline] [SPACE space] [path [path ...]]',
  READ,
  'Returns what paths select, as JSON.',
);
export const mget = declare(
  'JSON.MGET key [key ...] path',
  READ,
  'Returns what a path selects in each document.',
);
export const del = declare(
  'JSON.DEL key [path]',
  WRITE,
  'Removes values, and the key if that empties its document.',
);
export const forget = declare('JSON.FORGET key [path]', WRITE, 'The same as JSON.DEL.');
export const clear = declare(
  'JSON.CLEAR key [path]',
  WRITE,
  'Empties arrays and objects, and sets numbers to 0.',
);
export const type = declare('JSON.TYPE key [path]', READ, 'Returns the kinds of values.');
export const resp = declare('JSON.RESP key [path]', READ, 'Returns values as nested replies.');
export const toggle = declare('JSON.TOGGLE key path', GROWING_WRITE, 'Turns booleans to their opposites.');
export const numincrby = declare('JSON.NUMINCRBY key path value', WRITE, 'Adds to numbers.');
export const nummultby = declare('JSON.NUMMULTBY key path value', WRITE, 'Multiplies numbers.');
export const numpowby = declare('JSON.NUMPOWBY key path value', WRITE, 'Raises numbers to a power.');
export const strappend = declare('JSON.STRAPPEND key [path] value', GROWING_WRITE, 'Appends to strings.');
export const strlen = declare('JSON.STRLEN key [path]', READ, 'Returns the lengths of strings, in bytes.');
export const arrappend = declare(
  'JSON.ARRAPPEND key path value [value ...]',
  GROWING_WRITE,
  'Appends to arrays.',
);
export const arrinsert = declare(
  'JSON.ARRINSERT key path index value [value ...]',
  GROWING_WRITE,
  'Inserts into arrays, before an index.',
);
export const arrindex = declare(
  'JSON.ARRINDEX key path value [start [stop]]',
  READ,
  'Returns where a value first is in arrays, or -1.',
);
export const arrlen = declare('JSON.ARRLEN key [path]', READ, 'Returns the lengths of arrays.');
export const arrpop = declare(
  'JSON.ARRPOP key [path [index]]',
  WRITE,
  'Removes an element from arrays, by default the last, and returns it.',
);
export const arrtrim = declare('JSON.ARRTRIM key path start stop', WRITE, 'Keeps only a range of arrays.');
export const objkeys = declare('JSON.OBJKEYS key [path]', READ, "Returns the names of objects' members.");
export const objlen = declare('JSON.OBJLEN key [path]', READ, 'Returns how many members objects have.');

export const debug = lazyCommand({
  syntax: 'JSON.DEBUG <MEMORY key [path] | HELP>',
  summary: 'Returns the bytes that values take.',
  flags: Flag.ReadOnly,
  arity: -1,
  moreKeys: [{ use: 'RO access', begin: 2, find: { last: 0, step: 1 } }],
});
