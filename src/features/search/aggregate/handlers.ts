import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Args } from '../../../resp/args';
import type { Profile } from '../handlers/profile';
import type { SearchIndex } from '../indexing/search-index';
import { Query } from '../query/query';
import type { Search } from '../search';
import { Words } from '../words';
import { Aggregation } from './aggregation';
import { Probes } from './probes';
import { AggregateRequest } from './request';

const BAD_ID = new ReplyError('Bad cursor ID');

export function runAggregate(
  { reply }: Client,
  index: SearchIndex,
  words: Words,
  search: Search,
  profile?: Profile,
): void {
  const { config, cursors, engine } = search;
  const requestBytes = words.bytes;
  const request = new AggregateRequest(words, config);
  const { options, cursor } = request;
  options.checkFormat(reply.protocol, index.definition.isJson);
  options.isTimed = profile !== undefined;
  if (cursor && profile) throw new ReplyError('FT.PROFILE does not support cursor');
  if (cursor) cursors.checkRoom(index);
  const query = new Query(index, request.query, options);
  profile?.parsed();
  const probes = profile && new Probes(engine.clock);
  const aggregation = Aggregation.start(query, request, profile, probes);
  aggregation.pipeline.meter.renew(cursors.freeBytes, () => query.checkTime());
  if (cursor) cursors.open(reply, aggregation, cursor, requestBytes);
  else aggregation.write(reply, config.get('search-max-aggregate-results'));
  if (profile) probes?.report(profile);
}

export function aggregate(client: Client, args: Args, search: Search): void {
  runAggregate(client, search.open(client, args.text(1)), new Words(args, 2), search);
}

export function cursorRead(client: Client, args: Args, search: Search): void {
  const index = search.open(client, args.text(2));
  const id = args.integer(3, BAD_ID);
  if (args.count > 4 && !args.is(4, 'COUNT')) throw new ReplyError(`Unknown argument \`${args.text(4)}\``);
  const count =
    args.count > 5 ? args.nonNegative(5, new ReplyError(`Bad value for COUNT: \`${args.text(5)}\``)) : 0;
  if (!search.cursors.read(client.reply, index, id, count))
    throw new ReplyError(`Cursor not found, id: ${id}`);
}

export function cursorDel(client: Client, args: Args, search: Search): void {
  if (!search.cursors.delete(search.require(client, args.text(2)), args.integer(3, BAD_ID)))
    throw new ReplyError('Cursor does not exist');
  client.reply.ok();
}

/** Redis replies with how many it found past their time. Here each ends on time, which leaves none to find. */
export function cursorGc(client: Client, args: Args, search: Search): void {
  search.require(client, args.text(2));
  client.reply.integer(0);
}
