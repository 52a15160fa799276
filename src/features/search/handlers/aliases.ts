import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import type { SearchIndex } from '../indexing/search-index';
import type { Search } from '../search';
import { confirm } from './defining';

/** The index that `FT.ALIASADD alias index` names. */
function targetOf(client: Client, args: Args, search: Search): SearchIndex {
  const index = search.indexes.get(args.text(2));
  if (!index) throw new ReplyError('Unknown index name (or name is an alias itself)');
  search.checkAccess(client, index, false);
  if (search.indexes.has(args.text(1))) throw new ReplyError('Alias conflicts with an existing index name');
  return index;
}

function point(search: Search, alias: string, index: SearchIndex): void {
  search.aliases.set(alias, index);
  index.definition.aliases.add(alias);
}

/** Returns whether it was there. */
function remove(client: Client, search: Search, alias: string): boolean {
  const index = search.aliases.get(alias);
  if (index) search.checkAccess(client, index, false);
  index?.definition.aliases.delete(alias);
  return search.aliases.delete(alias);
}

export function aliasAdd(client: Client, args: Args, search: Search): void {
  const index = targetOf(client, args, search);
  if (search.aliases.has(args.text(1))) throw new ReplyError('Alias already exists');
  point(search, args.text(1), index);
  confirm(client);
}

export function aliasUpdate(client: Client, args: Args, search: Search): void {
  const index = targetOf(client, args, search);
  remove(client, search, args.text(1));
  point(search, args.text(1), index);
  confirm(client);
}

export function aliasDel(client: Client, args: Args, search: Search): void {
  if (!remove(client, search, args.text(1))) throw new ReplyError('Alias does not exist');
  confirm(client);
}

export function aliasList(client: Client, args: Args, search: Search): void {
  writeStructure(client.reply, new Set(search.require(client, args.text(1)).definition.aliases));
}
