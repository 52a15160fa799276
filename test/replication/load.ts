// Generated writes of every type, with scripts, transactions, and deadlines that come due on the way.

import { setTimeout as sleep } from 'node:timers/promises';
import { stepsFrom } from '../differential/compare';
import { bitmapRules } from '../differential/rules/bitmaps';
import { geoRules } from '../differential/rules/geo';
import { hashRules } from '../differential/rules/hashes';
import { hyperLogLogRules } from '../differential/rules/hyperloglog';
import { expiryRules, keyRules } from '../differential/rules/keys';
import { listRules } from '../differential/rules/lists';
import { setRules } from '../differential/rules/sets';
import { sortRules } from '../differential/rules/sort';
import { algebraRules, sortedSetRules } from '../differential/rules/sorted-sets';
import { streamRules } from '../differential/rules/streams';
import { stringRules } from '../differential/rules/strings';

const BATCH = 100;
export const LONGEST_SHORT_TTL_MS = 30;

const SCRIPT = `
  redis.call('INCR', KEYS[1])
  redis.pcall('RPUSH', KEYS[2], redis.call('TIME')[2])
  redis.pcall('SPOP', KEYS[3])
  redis.call('SET', KEYS[1] .. ':lease', ARGV[1], 'PX', ARGV[1])`;

const shortTtl = (g) => g.int(1, LONGEST_SHORT_TTL_MS);
/** Out of HPERSIST's reach: a Redis 8.0 replica ignores that for a field that is due by its own clock. */
const session = (g) => `session:${g.int(0, 2)}`;
const exactly = (...steps) => ({ steps });

const ownRules = [
  (g) => exactly(['EVAL', SCRIPT, 3, 'calls', g.key('list'), g.key('set'), shortTtl(g)]),
  (g) =>
    exactly(
      ['MULTI'],
      ['INCR', 'pairs'],
      ['APPEND', `text:${g.int(0, 9)}`, g.member()],
      ['INCR', 'pairs'],
      ['EXEC'],
    ),
  (g) => exactly(['SET', `brief:${g.int(0, 99)}`, g.value(), 'PX', shortTtl(g)]),
  (g) => exactly(['APPEND', `brief:${g.int(0, 99)}`, g.value()]),
  (g) => exactly(['PEXPIRE', g.key(), shortTtl(g)]),
  (g) => exactly(['HPEXPIRE', session(g), shortTtl(g), 'FIELDS', 1, g.member()]),
  (g) => exactly(['HSETEX', session(g), g.pick(['PX', shortTtl(g)], 'KEEPTTL'), 'FIELDS', 1, g.member(), 1]),
  (g) => exactly([g.pick('HSET', 'HSETNX', 'HINCRBY', 'HINCRBYFLOAT'), session(g), g.member(), g.int(0, 9)]),
  (g) => exactly(['XADD', `events:${g.int(0, 2)}`, 'MAXLEN', '~', 50, '*', 'at', g.value()]),
  (g) => exactly(['PUBLISH', 'news', g.value()]),
];

export const allRules = (...more) => [
  ...[stringRules, hashRules, listRules, setRules, sortedSetRules, algebraRules, streamRules()].flat(),
  ...[bitmapRules, hyperLogLogRules, geoRules, sortRules, keyRules, expiryRules(undefined)].flat(),
  ...[ownRules, ownRules, ...more].flat(),
];

/** Sends about `count` commands, and ends in database 0 once the short deadlines have passed. */
export async function sendLoad(wire, rules, generator, count) {
  for (let sent = 0; sent < count; sent += BATCH) {
    await wire.pipeline([...stepsFrom(rules, generator, BATCH)].map(({ words }) => words));
  }
  await wire.call('SELECT', 0);
  await sleep(LONGEST_SHORT_TTL_MS * 2);
}
