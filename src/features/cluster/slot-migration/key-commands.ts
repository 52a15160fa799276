// A key, as the commands that make it on another node.

import { Slice } from '../../../base/bytes/slice';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { ReplyWriter } from '../../../resp/writer';
import type { Entry } from '../../../store/entries/entry';
import type { Value } from '../../../store/entries/value-type';
import { tableOf } from '../../../store/key-table';
import type { Recipe } from '../../../store/rdb/codec';
import { dumpValue } from '../../../store/rdb/payload';
import { Survey } from '../../../store/rdb/survey';
import { type Audience, Format } from '../../../store/rdb/versions';

/** Making or restoring a payload for this much memory takes about a millisecond. */
const LARGE_VALUE_BYTES = 256 * 1024;
/** Few, since they may be long. */
const ELEMENTS_AT_ONCE = 64;

/** Whether it is sent a piece at a time. */
export function isLarge(entry: Entry): boolean {
  const table = tableOf(entry);
  return (
    table.types.of(entry).codec.recipe !== undefined &&
    table.bytesOf(entry, LARGE_VALUE_BYTES) >= LARGE_VALUE_BYTES
  );
}

/** What is due is written too: it expires wherever its slot is by the time that it is found. */
export class KeyCommands {
  constructor(
    private readonly out: ReplyWriter,
    private readonly audience: Audience,
  ) {}

  /** Throws an `UnreadableError` if the other node cannot hold the key. */
  check(entry: Entry): void {
    const survey = new Survey([{ audience: this.audience, version: Format.Common }]);
    survey.note(entry);
    survey.best();
  }

  writeWhole(entry: Entry): void {
    const { out } = this;
    const deadline = tableOf(entry).exactDeadlineOf(entry);
    const payload = Slice.of(dumpValue(entry, false, [this.audience]));
    out.array(5);
    out.text('RESTORE');
    out.bulk(entry.key);
    out.bulkInteger(deadline === NO_DEADLINE ? 0 : deadline);
    out.bulk(payload);
    out.text('ABSTTL');
    this.writeBlessing(entry);
  }

  /** For a large value, which must not change between its pieces. Returns the next cursor, or 0. */
  writePiece(entry: Entry, cursor: number): number {
    const { out } = this;
    const table = tableOf(entry);
    const { command, scheduling, walk } = table.types.of(entry).codec.recipe as Recipe<Value>;
    const key = entry.key.toString();
    const additions = [command, key];
    const deadlines: string[][] = [];
    const next = walk(table.types.open(entry), cursor, ELEMENTS_AT_ONCE, (words, name, deadline) => {
      additions.push(...words.map(String));
      if (scheduling && deadline !== NO_DEADLINE)
        deadlines.push([scheduling.command, key, String(deadline), scheduling.noun, '1', String(name)]);
    });
    if (additions.length > 2) for (const words of [additions, ...deadlines]) out.texts(words);
    if (next !== 0) return next;
    const deadline = table.exactDeadlineOf(entry);
    if (deadline !== NO_DEADLINE) out.texts(['PEXPIREAT', key, String(deadline)]);
    this.writeBlessing(entry);
    return 0;
  }

  private writeBlessing(entry: Entry): void {
    if (tableOf(entry).isBlessed(entry)) this.out.texts(['BLESS', 'SET', entry.key.toString(), 'NO-EVICT']);
  }
}
