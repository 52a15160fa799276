import type { Client } from '../../../engine/client';
import { expireSources } from '../../../engine/shared/members/lookup';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { KeyEvent } from '../../../store/events';
import { propagateResult } from '../../zset/commands/replay';
import { readSource, storeMembers } from '../../zset/commands/storing';
import { SORTED_SET } from '../../zset/type';
import { GeoEvent } from '../events';
import { decodeScore } from '../geohash';
import { Polygon } from '../polygon';
import { type Centre, findRadiusKeys, optionsIndexFor } from '../radius-keys';
import { Circle } from '../shapes';
import { readCircle } from './arguments';
import type { Match } from './lookup';
import { replyWithDistance, replyWithPosition } from './replies';
import { SearchQuery } from './search-query';

function replyWithMatches(
  reply: ReplyWriter,
  query: SearchQuery,
  matches: readonly Match[],
  unit: number,
): void {
  const { detailCount } = query;
  reply.array(matches.length);
  for (const { name, score, distance } of matches) {
    if (detailCount > 0) reply.array(1 + detailCount);
    reply.bulk(name);
    if (query.withDistances) replyWithDistance(reply, distance / unit);
    if (query.withHashes) reply.integer(Math.trunc(score));
    if (query.withPositions) replyWithPosition(reply, decodeScore(score));
  }
}

function answer(client: Client, query: SearchQuery, event: KeyEvent): void {
  const { db, reply } = client;
  const matches = query.run();
  const unit = query.shape?.unit ?? 1;
  if (!query.destination) return replyWithMatches(reply, query, matches, unit);
  const stored = storeMembers(db, query.destination, event, query.set, matches.length, (add) => {
    for (const { name, score, distance } of matches)
      add(name, query.storesDistances ? distance / unit : score);
  });
  if (query.shape instanceof Polygon) propagateResult(client, query.destination, stored);
  reply.integer(matches.length);
}

export function geosearch(client: Client, args: Args): void {
  const query = new SearchQuery(args, client.db.read(args.key(1), SORTED_SET));
  query.readOptions(2, (index) => query.readAreaOption(index));
  query.check('GEOSEARCH');
  answer(client, query, GeoEvent.Geosearchstore);
}

export function geosearchstore(client: Client, args: Args): void {
  const query = new SearchQuery(args, readSource(client, args.key(2)));
  query.destination = args.key(1);
  query.readOptions(3, (index) => {
    if (!args.is(index, 'STOREDIST')) return query.readAreaOption(index);
    query.storesDistances = true;
    return 1;
  });
  query.check('GEOSEARCHSTORE');
  answer(client, query, GeoEvent.Geosearchstore);
}

function radiusSearcher(centre: Centre, mayStore: boolean): (client: Client, args: Args) => void {
  const optionsAt = optionsIndexFor(centre);
  return (client, args) => {
    const { db } = client;
    if (mayStore && db.hasDue && findRadiusKeys(args, optionsAt).length > 1)
      expireSources(client, [args.key(1)]);
    const set = db.read(args.key(1), SORTED_SET);
    const query = new SearchQuery(args, set);
    if (centre === 'member') query.centreOnMember(2);
    else query.centreOnPosition(2);
    // Around a member of a missing key, Redis does not look at the radius.
    query.shape = set || centre !== 'member' ? readCircle(args, optionsAt - 2) : new Circle(0, 1);
    query.readOptions(optionsAt, (index) => (mayStore ? query.readStoreOption(index) : 0));
    query.check('STORE option in GEORADIUS');
    answer(client, query, GeoEvent.Georadiusstore);
  };
}

export const georadius = radiusSearcher('longitude latitude', true);
export const georadiusRo = radiusSearcher('longitude latitude', false);
export const georadiusbymember = radiusSearcher('member', true);
export const georadiusbymemberRo = radiusSearcher('member', false);
