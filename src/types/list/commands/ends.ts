// What the commands that work at the ends of a list have in common.

import type { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import { ListEvent } from '../events';
import { End, type List } from '../list';
import { LINK_BYTES } from '../run';
import { LIST } from '../type';

const MAX_RESERVED_BYTES = 4096;

export const MOVE = {
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: ['RW access delete', 'RW insert'],
} as const;
export const BLOCKING_MOVE = { ...MOVE, flags: MOVE.flags | Flag.Blocking };

// By `End`.
export const END_WORDS: readonly string[] = ['left', 'right'];
export const POP_COMMANDS: readonly string[] = ['LPOP', 'RPOP'];
export const POP_EVENTS: readonly KeyEvent[] = [ListEvent.Lpop, ListEvent.Rpop];
export const PUSH_EVENTS: readonly KeyEvent[] = [ListEvent.Lpush, ListEvent.Rpush];

export function readEnd(args: Args, index: number): End {
  if (args.is(index, 'LEFT')) return End.Head;
  if (args.is(index, 'RIGHT')) return End.Tail;
  throw SYNTAX_ERROR;
}

/** With room for its first element, unless that is long. */
export function createList(db: Database, key: Slice, elementBytes: number): List {
  return db.create(key, LIST, elementBytes <= MAX_RESERVED_BYTES ? LINK_BYTES + elementBytes : 0);
}

export function waitForList(client: Client, args: Args, keys: readonly Slice[], until: number): void {
  client.blocking.waitForKeys(client, args, { keys, type: LIST, until });
}
