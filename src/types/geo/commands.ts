// What is known of the commands before their code is loaded.

import { Flag } from '../../engine/command';
import type { KeySpec } from '../../engine/commands/key-specs';
import { type Deferred, lazyCommand } from '../../engine/modules/lazy';
import { type Centre, findRadiusKeys, optionsIndexFor } from './radius-keys';

const UNITS = '<M | KM | FT | MI>';
const POLYGON =
  'BYPOLYGON num-vertices longitude latitude longitude latitude longitude latitude [longitude latitude ...]';
const AREA = `<<FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius ${UNITS} | BYBOX width height ${UNITS}> | ${POLYGON}>`;
const SELECTION = '[ASC | DESC] [COUNT count [ANY]]';
const DETAILS = '[WITHCOORD] [WITHDIST] [WITHHASH]';

export const geoadd = lazyCommand({
  syntax: 'GEOADD key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]',
  summary: 'Adds places to a sorted set, or moves them.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
});

export const geopos = lazyCommand({
  syntax: 'GEOPOS key [member [member ...]]',
  summary: 'Returns the longitude and latitude of places.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const geohash = lazyCommand({
  syntax: 'GEOHASH key [member [member ...]]',
  summary: 'Returns the geohashes of places, as text.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const geodist = lazyCommand({
  syntax: 'GEODIST key member1 member2 [M | KM | FT | MI]',
  summary: 'Returns the distance between two places.',
  flags: Flag.ReadOnly | Flag.Quick,
});

export const geosearch = lazyCommand({
  syntax: `GEOSEARCH key ${AREA} ${SELECTION} ${DETAILS}`,
  summary: 'Returns the places inside a circle, a box or a polygon.',
  flags: Flag.ReadOnly,
});

export const geosearchstore = lazyCommand({
  syntax: `GEOSEARCHSTORE destination source ${AREA} ${SELECTION} [STOREDIST]`,
  summary: 'Stores what GEOSEARCH would return as a sorted set.',
  flags: Flag.Write | Flag.DenyOom,
  keys: ['OW update', 'RO access'],
});

function storeSpec(keyword: string, from: number): KeySpec {
  return { use: 'OW update incomplete', begin: { keyword, from }, find: { last: 0, step: 1 } };
}

function radiusSearch(name: string, centre: Centre, mayStore: boolean): Deferred {
  const optionsAt = optionsIndexFor(centre);
  const readOnly = {
    syntax: `${name} key ${centre} radius ${UNITS} ${DETAILS} ${SELECTION}`,
    summary: `An old form of GEOSEARCH with ${centre === 'member' ? 'FROMMEMBER' : 'FROMLONLAT'} and BYRADIUS.`,
    flags: Flag.ReadOnly,
  };
  if (!mayStore) return lazyCommand(readOnly);
  return lazyCommand({
    ...readOnly,
    syntax: `${readOnly.syntax} [STORE key | STOREDIST key]`,
    summary: `${readOnly.summary} It can store its result.`,
    flags: Flag.Write | Flag.DenyOom,
    keys: 'RO access',
    moreKeys: [storeSpec('STORE', optionsAt), storeSpec('STOREDIST', optionsAt)],
    findKeys: (args) => findRadiusKeys(args, optionsAt),
  });
}

export const georadius = radiusSearch('GEORADIUS', 'longitude latitude', true);
export const georadiusRo = radiusSearch('GEORADIUS_RO', 'longitude latitude', false);
export const georadiusbymember = radiusSearch('GEORADIUSBYMEMBER', 'member', true);
export const georadiusbymemberRo = radiusSearch('GEORADIUSBYMEMBER_RO', 'member', false);
