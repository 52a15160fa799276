import { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { StreamId } from '../../../types/stream/id';
import { STREAM } from '../../../types/stream/type';
import { ScriptCache } from '../../scripting/cache';
import { sha1Hex } from '../../scripting/script';

const EMPTY_STREAM_ID_AT = 4;
const FIRST_ACKED_ID_AT = 3;

/** What Redis before 7 logged that fails today. */
export class OldCommands {
  private readonly sourcesByDigest = new Map<string, string>();

  constructor(private readonly client: Client) {}

  /** Call for each script command that has run. */
  note({ name }: Command, args: Args): void {
    if (name === 'eval') this.sourcesByDigest.set(sha1Hex(args.text(1)), args.text(1));
    else if (name === 'script|flush') this.sourcesByDigest.clear();
  }

  /** For a command that has failed. Returns whether it is worth running again. */
  makeWayFor({ name }: Command, args: Args): boolean {
    if (name === 'evalsha') return this.recallScript(args.text(1));
    if (name === 'xsetid') return args.count === 3 && this.forgetDeletions(args.key(1));
    if (name === 'xack') return cutAtBadId(args);
    return name === 'xadd' && raiseZeroId(args);
  }

  /** It never evicted a script, so EVALSHA may name that of any earlier EVAL. */
  private recallScript(digest: string): boolean {
    const source = this.sourcesByDigest.get(digest.toLowerCase());
    if (source !== undefined) this.client.engine.service(ScriptCache).forEval(source);
    return source !== undefined;
  }

  /** It kept no record of deleted entries, so a stream's last ID could be set below one. */
  private forgetDeletions(key: Slice): boolean {
    const stream = this.client.db.write(key, STREAM);
    if (stream) stream.maxDeletedId = StreamId.MIN;
    return stream !== undefined;
  }
}

/** Redis 5 rewrote a stream that never had an entry as `XADD key MAXLEN 0 0-0 x y`, and then XSETID. */
function raiseZeroId(args: Args): boolean {
  if (!args.is(2, 'MAXLEN') || !args.is(3, '0') || !args.is(EMPTY_STREAM_ID_AT, '0-0')) return false;
  args.items[EMPTY_STREAM_ID_AT] = Slice.of('0-1');
  return true;
}

/** Redis 5 acknowledged the IDs before a malformed one, and logged the whole request. */
function cutAtBadId(args: Args): boolean {
  const soundIds = args.range(FIRST_ACKED_ID_AT).findIndex((id) => !/^\d+(-\d+)?$/.test(id.toString()));
  if (soundIds > 0) args.count = FIRST_ACKED_ID_AT + soundIds;
  return soundIds > 0;
}
