import type { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { matchesFilter } from '../../base/glob';
import type { Client } from '../../engine/client';
import type { Command } from '../../engine/command';
import { readCursor } from '../../engine/shared/scan';
import type { Args } from '../../resp/args';
import { Cursors } from './cursors';
import { confirm, type Deadline } from './deadline';
import type { Host, Offers } from './host';
import { Listing } from './listing';
import type { KeyFilter } from './walk';

const DEFAULT_COUNT = 10;
const BAD_COUNT = new ReplyError('ERR COUNT must be a positive integer');
const BAD_HORIZON = new ReplyError('ERR WITHIN must be a number of milliseconds, 0 or more');

export interface State extends Offers {
  readonly command: Command;
  readonly cursors: Cursors;
}

interface Options {
  pattern: Slice | undefined;
  count: number;
  withinMs: number;
  cursor: number;
}

export function create(engine: Host, { acl }: Offers): State {
  return { acl, command: engine.registry.named('mayfly|deadlines') as Command, cursors: new Cursors(engine) };
}

export function stop({ cursors }: State): void {
  cursors.stop();
}

export const handlers = {
  list(client: Client, args: Args, { acl, command, cursors }: State): void {
    const { db, reply } = client;
    const { pattern, count, withinMs, cursor } = readOptions(args);
    const mayRead = acl.keyFilter(client, command, args);
    const accepts: KeyFilter = (key) => matchesFilter(pattern, key) && (mayRead?.(key) ?? true);
    const listing = cursor
      ? cursors.take(cursor, client)
      : new Listing(db, accepts, db.keyspace.now + withinMs);
    const isPlain = !cursor && !pattern && !mayRead;
    const page = (isPlain ? listing.head(count) : undefined) ?? listing.next(count);
    reply.array(2);
    reply.bulkInteger(cursors.put(listing, client));
    replyWithDeadlines(client, page, mayRead);
  },
};

function readOptions(args: Args): Options {
  const options: Options = { pattern: undefined, count: DEFAULT_COUNT, withinMs: Infinity, cursor: 0 };
  const most = Number.MAX_SAFE_INTEGER;
  for (let i = 2; i < args.count; i += 2) {
    if (i + 1 === args.count) throw SYNTAX_ERROR;
    if (args.is(i, 'MATCH')) options.pattern = args.bytes(i + 1).copy();
    else if (args.is(i, 'COUNT')) options.count = args.integerBetween(i + 1, 1, most, BAD_COUNT);
    else if (args.is(i, 'WITHIN')) options.withinMs = args.integerBetween(i + 1, 0, most, BAD_HORIZON);
    else if (args.is(i, 'CURSOR')) options.cursor = readCursor(args, i + 1);
    else throw SYNTAX_ERROR;
  }
  return options;
}

/** The data and the user's rules may both have changed since the page was found. */
function replyWithDeadlines(
  { db, reply }: Client,
  page: readonly Deadline[],
  mayRead: KeyFilter | undefined,
): void {
  const rows = page.flatMap((deadline) => {
    const current = confirm(db, deadline);
    return current && (mayRead?.(current.entry.key) ?? true)
      ? [{ member: deadline.member, entry: current.entry, time: current.time }]
      : [];
  });
  reply.array(rows.length);
  for (const { entry, member, time } of rows) {
    reply.array(4);
    reply.bulk(entry.key);
    reply.text(db.table.types.of(entry).name);
    if (member === undefined) reply.nil();
    else reply.text(member);
    reply.integer(time);
  }
}
