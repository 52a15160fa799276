import type { Handler } from '../../../engine/command';
import { unknownCommand } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import { dictadd, dictdel } from '../dictionaries/handlers';
import type { Search } from '../search';
import { aliasDel, aliasUpdate } from './aliases';
import { alter, create, dropIndex, synUpdate } from './defining';

/** A client is told that there is no such command. `isDone` says whether it would change nothing. */
function replaying(run: Handler<Search>, isDone?: (search: Search, args: Args) => boolean): Handler<Search> {
  return (client, args, search) => {
    if (!client.isReplaying) throw unknownCommand(args);
    if (isDone?.(search, args)) client.reply.ok();
    else run(client, args, search);
  };
}

function hasFirstField(search: Search, args: Args): boolean {
  const name = args.text(args.is(2, 'SKIPINITIALSCAN') ? 5 : 4);
  return search.find(args.text(1))?.field(name) !== undefined;
}

export const replayedCreate = replaying(create, ({ indexes }, args) => indexes.has(args.text(1)));
export const replayedAlter = replaying(alter, hasFirstField);
export const replayedDrop = replaying(dropIndex, (search, args) => !search.find(args.text(1)));
export const replayedAliasAdd = replaying(aliasUpdate);
export const replayedAliasDel = replaying(aliasDel, ({ aliases }, args) => !aliases.has(args.text(1)));
export const replayedAliasUpdate = replaying(aliasUpdate);
export const replayedSynUpdate = replaying(synUpdate);
export const replayedDictAdd = replaying(dictadd);
export const replayedDictDel = replaying(dictdel);
