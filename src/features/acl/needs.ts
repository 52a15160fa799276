// What a request asks for besides its command: databases, keys to read or write, and channels.

import type { Command } from '../../engine/command';
import type { KeyUse } from '../../engine/commands/key-specs';

export enum Access {
  /** Only whether the key exists, or its size: either permission will do. */
  Any = 0,
  Read = 1,
  Write = 2,
  Both = Read | Write,
}

/** Undefined for a word that is routed as a key but is none. */
export function accessFor(use: KeyUse): Access | undefined {
  if (use.includes('not_key')) return undefined;
  return (use.includes('access') ? Access.Read : 0) | (/insert|update|delete/.test(use) ? Access.Write : 0);
}

export interface Needs {
  /** Set if the command has just one key, in a fixed place: with the most that it can ask of that key. */
  readonly soleKey: { readonly index: number; readonly access: Access } | undefined;
  readonly hasKeys: boolean;
  /** Whether it reads or changes the client's own database. */
  readonly usesDatabase: boolean;
  /** How many arguments, from the first, are channels. */
  readonly channels: number;
  /** Whether those are globs, which are allowed only if a rule spells them the same. */
  readonly takesPatterns: boolean;
}

function soleKeyOf({ keySpecs, declaration }: Command): Needs['soleKey'] {
  if (keySpecs.length !== 1) return undefined;
  const [{ begin, find, use }] = keySpecs;
  const access = accessFor(use);
  const isFixed = typeof begin === 'number' && find !== 'unknown' && find.last === 0;
  const mayHaveOthers = declaration.findKeys !== undefined && !use.includes('variable_flags');
  return isFixed && !mayHaveOthers && access !== undefined ? { index: begin, access } : undefined;
}

function usesDatabase({ keySpecs, declaration, categories }: Command): boolean {
  if (declaration.findKeys || keySpecs.some(({ use }) => accessFor(use) !== undefined)) return true;
  return !declaration.databases && ['keyspace', 'read', 'write'].some((name) => categories.has(name));
}

export function needsOf(command: Command): Needs {
  const { name, keySpecs, declaration } = command;
  const subscribes = /^[ps]?subscribe$/.test(name);
  return {
    soleKey: soleKeyOf(command),
    hasKeys: keySpecs.length > 0 || declaration.findKeys !== undefined,
    usesDatabase: usesDatabase(command),
    channels: subscribes ? Infinity : Number(/^s?publish$/.test(name)),
    takesPatterns: name === 'psubscribe',
  };
}
