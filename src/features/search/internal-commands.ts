// What Redis puts in its log, and sends its replicas, in place of the commands that clients know.

import { Flag } from '../../engine/command';
import { type Deferred, lazyCommand } from '../../engine/modules/lazy';

function replayed(word: string, original: string): Deferred {
  return lazyCommand({
    syntax: `_FT.${word} argument [argument ...]`,
    summary: `Stands for ${original} in the log of a Redis.`,
    flags: Flag.Write | Flag.NoScript | Flag.Internal,
  });
}

export const replayedCreate = replayed('_CREATEIFNX', 'FT.CREATE');
export const replayedAlter = replayed('_ALTERIFNX', 'FT.ALTER');
export const replayedDrop = replayed('_DROPINDEXIFX', 'FT.DROPINDEX');
export const replayedAliasAdd = replayed('_ALIASADDIFNX', 'FT.ALIASADD');
export const replayedAliasDel = replayed('_ALIASDELIFX', 'FT.ALIASDEL');
export const replayedAliasUpdate = replayed('ALIASUPDATE', 'FT.ALIASUPDATE');
export const replayedSynUpdate = replayed('SYNUPDATE', 'FT.SYNUPDATE');
export const replayedDictAdd = replayed('DICTADD', 'FT.DICTADD');
export const replayedDictDel = replayed('DICTDEL', 'FT.DICTDEL');
