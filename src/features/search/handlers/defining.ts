import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { writeStructure } from '../../../engine/shared/structured-reply';
import type { Args } from '../../../resp/args';
import { INDEXED_DATABASE } from '../indexing/search-index';
import { NARROW_TEXT_FIELDS } from '../schema/definition';
import { readFields } from '../schema/field-options';
import { readDefinition } from '../schema/index-options';
import type { Search } from '../search';
import { lowerCase } from '../text/letters';
import { Words } from '../words';
import { statusOf } from './replies';

const TOO_NARROW = new ReplyError(
  'Cannot add more fields. Declare index with wide fields to allow adding unlimited fields',
);
/** Each use of a word is indexed once for each of its groups. */
const MAX_GROUPS = 256;
const TOO_MANY_GROUPS = new ReplyError(`A term is limited to ${MAX_GROUPS} synonym groups`);

/** Has the command saved and propagated, though it changed no key. */
export function confirm({ reply, db }: Client): void {
  db.keyspace.changes++;
  reply.ok();
}

export function create(client: Client, args: Args, search: Search): void {
  search.offers.cluster.forbidPartial('FT.CREATE');
  if (client.db.id !== INDEXED_DATABASE) throw new ReplyError('Cannot create index on db != 0');
  if (search.indexes.has(args.text(1))) throw new ReplyError('Index already exists');
  const definition = readDefinition(new Words(args, 1));
  // A temporary index deletes its documents when it lapses.
  if (definition.idleMs !== undefined) search.checkAccess(client, { definition }, true);
  const index = search.add(definition);
  if (!definition.skipsInitialScan) search.rescan(index);
  confirm(client);
}

export function alter(client: Client, args: Args, search: Search): void {
  const index = search.require(client, args.text(1));
  const { definition } = index;
  const words = new Words(args, 2);
  const skipsScan = words.take('SKIPINITIALSCAN');
  if (!words.take('SCHEMA')) throw new ReplyError('ALTER must be followed by SCHEMA');
  if (!words.take('ADD')) throw new ReplyError('Unknown action passed to ALTER SCHEMA');
  if (words.isAtEnd) throw new ReplyError('No fields provided');
  const fields = readFields(words, definition);
  if (
    definition.keepsFields &&
    !definition.isWide &&
    fields.some(({ textId }) => textId >= NARROW_TEXT_FIELDS)
  )
    throw TOO_NARROW;
  search.catchUp();
  for (const field of fields) index.addField(field);
  if (!skipsScan) search.rescan(index);
  confirm(client);
}

/** `usuallyDeletes` is what happens to the documents, unless the command ends with `reversal`. */
function dropping(usuallyDeletes: boolean, reversal: string) {
  return (client: Client, args: Args, search: Search): void => {
    if (args.count > 3) throw wrongArity(args.text(0));
    const index = search.find(args.text(1));
    if (!index) throw new ReplyError('Unknown index name');
    const isReversed = args.is(2, reversal);
    const keepsAll = args.is(2, '_FORCEKEEPDOCS');
    if (args.count === 3 && !isReversed && !keepsAll && args.text(2) !== '')
      throw new ReplyError('Unknown argument');
    const deletes = !keepsAll && (usuallyDeletes !== isReversed || index.definition.idleMs !== undefined);
    search.checkAccess(client, index, deletes);
    if (deletes) search.offers.cluster.forbidPartial("Deleting an index's documents");
    search.drop(index, deletes);
    client.effects.suppress();
    client.reply.ok();
  };
}

export const dropIndex: (client: Client, args: Args, search: Search) => void = dropping(false, 'DD');
export const drop: typeof dropIndex = dropping(true, 'KEEPDOCS');

export function list(client: Client, _args: Args, search: Search): void {
  const shown = [...search.indexes.values()].filter((index) => search.mayUse(client, index, false));
  writeStructure(client.reply, new Set(shown.map(({ name }) => statusOf(name))));
}

export function synUpdate(client: Client, args: Args, search: Search): void {
  const index = search.require(client, args.text(1));
  const { synonyms } = index.definition;
  const words = new Words(args, 2);
  const group = words.text();
  const skipsScan = words.take('SKIPINITIALSCAN');
  const members = words.rest().map(lowerCase);
  const isFull = (groups?: Set<string>): boolean =>
    !!groups && groups.size >= MAX_GROUPS && !groups.has(group);
  if (members.some((word) => isFull(synonyms.get(word)))) throw TOO_MANY_GROUPS;
  search.catchUp();
  for (const word of members) synonyms.set(word, (synonyms.get(word) ?? new Set<string>()).add(group));
  if (!skipsScan) search.rescan(index);
  confirm(client);
}

export function synDump(client: Client, args: Args, search: Search): void {
  const { reply } = client;
  const { synonyms } = search.require(client, args.text(1)).definition;
  reply.map(synonyms.size);
  for (const [word, groups] of synonyms) {
    reply.text(word);
    reply.texts([...groups]);
  }
}
