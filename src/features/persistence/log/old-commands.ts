import { Slice } from '../../../base/bytes/slice';
import { sha1Hex } from '../../../base/crypto';
import type { Client } from '../../../engine/client';
import type { Command } from '../../../engine/command';
import type { Registry } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import { streamTypeAmong } from '../../../types/stream/record';

const EMPTY_STREAM_ID_AT = 4;
const FIRST_ACKED_ID_AT = 3;

/** What Redis before 7 logged that fails today. */
export class OldCommands {
  private readonly sourcesByDigest = new Map<string, string>();

  constructor(
    private readonly registry: Registry,
    private readonly client: Client,
  ) {}

  /** Call for each script command that has run. */
  note({ name }: Command, args: Args): void {
    if (name === 'eval') this.sourcesByDigest.set(sha1Hex(args.text(1)), args.text(1));
    else if (name === 'script|flush') this.sourcesByDigest.clear();
  }

  /** For a command that has failed. Returns the one to run in its place, with `args` adjusted, if there is one. */
  substituteFor(command: Command, args: Args): Command | undefined {
    if (command.name === 'evalsha') return this.recallScript(args) ? this.registry.named('eval') : undefined;
    return this.makeWayFor(command, args) ? command : undefined;
  }

  private makeWayFor({ name }: Command, args: Args): boolean {
    if (name === 'xsetid') return args.count === 3 && this.forgetDeletions(args.key(1));
    if (name === 'xack') return cutAtBadId(args);
    return name === 'xadd' && raiseZeroId(args);
  }

  /** It never evicted a script, so EVALSHA may name that of any earlier EVAL. */
  private recallScript(args: Args): boolean {
    const source = this.sourcesByDigest.get(args.text(1).toLowerCase());
    if (source !== undefined) args.items[1] = Slice.of(source);
    return source !== undefined;
  }

  /** It kept no record of deleted entries, so a stream's last ID could be set below one. */
  private forgetDeletions(key: Slice): boolean {
    const { db } = this.client;
    const stream = db.write(key, streamTypeAmong(db.table.types));
    stream?.forgetDeletions();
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
