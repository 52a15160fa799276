import { AutomatonCache } from '../../base/patterns/cache';
import type { Keyspace } from '../../store/keyspace';
import * as arrays from './handlers/arrays';
import * as getting from './handlers/getting';
import * as inspecting from './handlers/inspecting';
import * as removing from './handlers/removing';
import type { Tools } from './handlers/request';
import * as scalars from './handlers/scalars';
import * as setting from './handlers/setting';
import { JsonParser } from './text/parser';
import { DOCUMENT } from './type';

export const types = [DOCUMENT];

export const handlers = { ...arrays, ...getting, ...inspecting, ...removing, ...scalars, ...setting };

export function create({ keyspace }: { readonly keyspace: Keyspace }): Tools {
  return { parser: new JsonParser(keyspace.storage.hasher), automata: new AutomatonCache() };
}
