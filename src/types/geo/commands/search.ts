import type { Client } from '../../../engine/client';
import { command, type Declared, Flag } from '../../../engine/command';
import type { KeyRef, KeySpec } from '../../../engine/commands/key-specs';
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
import { Circle } from '../shapes';
import { readCircle } from './arguments';
import type { Match } from './lookup';
import { replyWithDistance, replyWithPosition } from './replies';
import { SearchQuery } from './search-query';

const UNITS = '<M | KM | FT | MI>';
const POLYGON =
  'BYPOLYGON num-vertices longitude latitude longitude latitude longitude latitude [longitude latitude ...]';
const AREA = `<<FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius ${UNITS} | BYBOX width height ${UNITS}> | ${POLYGON}>`;
const SELECTION = '[ASC | DESC] [COUNT count [ANY]]';
const DETAILS = '[WITHCOORD] [WITHDIST] [WITHHASH]';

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

export const geosearch = command({
  syntax: `GEOSEARCH key ${AREA} ${SELECTION} ${DETAILS}`,
  summary: 'Returns the places inside a circle, a box or a polygon.',
  flags: Flag.ReadOnly,
  run(client, args) {
    const query = new SearchQuery(args, client.db.read(args.key(1), SORTED_SET));
    query.readOptions(2, (index) => query.readAreaOption(index));
    query.check('GEOSEARCH');
    answer(client, query, GeoEvent.Geosearchstore);
  },
});

export const geosearchstore = command({
  syntax: `GEOSEARCHSTORE destination source ${AREA} ${SELECTION} [STOREDIST]`,
  summary: 'Stores what GEOSEARCH would return as a sorted set.',
  flags: Flag.Write | Flag.DenyOom,
  keys: ['OW update', 'RO access'],
  run(client, args) {
    const query = new SearchQuery(args, readSource(client, args.key(2)));
    query.destination = args.key(1);
    query.readOptions(3, (index) => {
      if (!args.is(index, 'STOREDIST')) return query.readAreaOption(index);
      query.storesDistances = true;
      return 1;
    });
    query.check('GEOSEARCHSTORE');
    answer(client, query, GeoEvent.Geosearchstore);
  },
});

function storeSpec(keyword: string, from: number): KeySpec {
  return { use: 'OW update incomplete', begin: { keyword, from }, find: { last: 0, step: 1 } };
}

/** Only the last STORE or STOREDIST counts, which no key specification can say. */
function findRadiusKeys(args: Args, optionsAt: number): KeyRef[] {
  const keys: KeyRef[] = [{ index: 1, use: 'RO access' }];
  for (let i = optionsAt; i + 1 < args.count; i++) {
    if (args.is(i, 'STORE') || args.is(i, 'STOREDIST')) keys[1] = { index: ++i, use: 'OW update' };
  }
  return keys;
}

function radiusSearcher(name: string, centre: 'member' | 'longitude latitude', mayStore: boolean): Declared {
  const optionsAt = centre === 'member' ? 5 : 6;
  const readOnly = {
    syntax: `${name} key ${centre} radius ${UNITS} ${DETAILS} ${SELECTION}`,
    summary: `An old form of GEOSEARCH with ${centre === 'member' ? 'FROMMEMBER' : 'FROMLONLAT'} and BYRADIUS.`,
    flags: Flag.ReadOnly,
    run(client: Client, args: Args): void {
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
    },
  };
  if (!mayStore) return command(readOnly);
  return command({
    ...readOnly,
    syntax: `${readOnly.syntax} [STORE key | STOREDIST key]`,
    summary: `${readOnly.summary} It can store its result.`,
    flags: Flag.Write | Flag.DenyOom,
    keys: 'RO access',
    moreKeys: [storeSpec('STORE', optionsAt), storeSpec('STOREDIST', optionsAt)],
    findKeys: (args) => findRadiusKeys(args, optionsAt),
  });
}

export const georadius = radiusSearcher('GEORADIUS', 'longitude latitude', true);
export const georadiusRo = radiusSearcher('GEORADIUS_RO', 'longitude latitude', false);
export const georadiusbymember = radiusSearcher('GEORADIUSBYMEMBER', 'member', true);
export const georadiusbymemberRo = radiusSearcher('GEORADIUSBYMEMBER_RO', 'member', false);
