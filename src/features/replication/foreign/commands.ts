// The writes that Redis and Valkey can take from a primary. One that is not listed here is Mayfly's alone,
// unless it is a module's: a Redis with that module has those, and only what came after Redis 8.0 needs a line.

import type { Slice } from '../../../base/bytes/slice';
import type { Command } from '../../../engine/command';
import { Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { ModuleObjectType } from '../../../store/rdb/format';
import { versionOf } from '../../../store/rdb/payload';
import { Format } from '../../../store/rdb/versions';
import { type Since, sinceFormat } from './release';

/** Gives undefined for a request that every server since Redis 7.2 takes. */
export type Rule = (args: Args) => Since | undefined;

const MAYFLY_ALONE: Since = {};
const REDIS_7_2: Since = { Redis: '7.2' };
const REDIS_8_2: Since = { Redis: '8.2' };
const REDIS_8_4: Since = { Redis: '8.4' };
const REDIS_8_6: Since = { Redis: '8.6' };
const REDIS_8_8: Since = { Redis: '8.8' };
const REDIS_8_10: Since = { Redis: '8.10' };
const REDIS_8_12: Since = { Redis: '8.12' };

const REFERENCE_POLICIES = ['KEEPREF', 'DELREF', 'ACKED'];

function hasWord(args: Args, from: number, words: readonly string[], to = args.count): boolean {
  for (let i = from; i < to; i++) for (const word of words) if (args.is(i, word)) return true;
  return false;
}

function set(args: Args): Since | undefined {
  if (hasWord(args, 3, ['IFEQ'])) return { ...REDIS_8_4, Valkey: '8.1' };
  return hasWord(args, 3, ['IFNE', 'IFDEQ', 'IFDNE']) ? REDIS_8_4 : undefined;
}

/** Its options end at the ID, after which any word may be data. */
function xadd(args: Args): Since | undefined {
  let since: Since | undefined;
  for (let i = 2; i < args.count; i++) {
    if (args.is(i, 'IDMP') || args.is(i, 'IDMPAUTO')) return REDIS_8_6;
    if (hasWord(args, i, REFERENCE_POLICIES, i + 1)) since = REDIS_8_2;
    else if (args.is(i, 'MAXLEN') || args.is(i, 'MINID'))
      i += args.is(i + 1, '=') || args.is(i + 1, '~') ? 2 : 1;
    else if (args.is(i, 'LIMIT')) i++;
    else if (!args.is(i, 'NOMKSTREAM')) break;
  }
  return since;
}

/** Only Valkey has conditions on the key, and only Redis 8.4 takes options after the fields. */
function hsetex(args: Args): Since {
  let at = 2;
  while (at < args.count - 1 && !args.is(at, 'FIELDS')) at++;
  if (at + 2 + 2 * Number(args.text(at + 1)) < args.count) return REDIS_8_4;
  return hasWord(args, 2, ['NX', 'XX'], at) ? { Valkey: '9.1' } : { Redis: '8.0', Valkey: '9.0' };
}

function restore(args: Args): Since | undefined {
  const payload = args.bytes(3);
  if (payload.block.getUint8(payload.start) === ModuleObjectType.Current) return MAYFLY_ALONE;
  const version = versionOf(payload);
  return version > Format.Common ? sinceFormat(version) : undefined;
}

/** Filters mean more from Redis 8.10 on, and any Redis stops half way through clearing values that lie in each other. */
function json(args: Args): Since | undefined {
  const isMultiple = args.is(0, 'JSON.MSET');
  // ARRPOP's FORMAT and its word come before the path.
  const paths = args.range(args.is(2, 'FORMAT') ? 4 : 2, args.count, isMultiple ? 3 : args.count).join();
  if (args.is(0, 'JSON.CLEAR') && paths.includes('..')) return MAYFLY_ALONE;
  if (/[?(]/.test(paths)) return REDIS_8_10;
  return args.is(0, 'JSON.SET') && hasWord(args, 4, ['FPHA']) ? REDIS_8_8 : undefined;
}

function cmsIncrby(args: Args): Since | undefined {
  const isNegative = (increment: Slice): boolean => increment.toString().startsWith('-');
  return args.range(3, args.count, 2).some(isNegative) ? REDIS_8_12 : undefined;
}

const combining: Rule = (args) =>
  hasWord(args, 3 + Number(args.text(2)), ['COUNT']) ? REDIS_8_8 : undefined;
const trimming: Rule = (args) => (hasWord(args, 2, REFERENCE_POLICIES) ? REDIS_8_2 : undefined);

/** Names of commands, and either what they need or how to tell. */
const WRITES: readonly (readonly [names: string, needs: Rule | Since | undefined])[] = [
  [
    `append bitfield blmove blmpop blpop brpop brpoplpush bzmpop bzpopmax bzpopmin copy decr decrby del expire expireat
    flushall flushdb function|delete function|flush function|load function|restore geoadd georadius georadiusbymember
    getdel getex getset hdel hincrby hincrbyfloat hmset hset hsetnx incr incrby incrbyfloat linsert lmove lmpop lpop
    lpush lpushx lrem lset ltrim migrate move mset msetnx persist pexpire pexpireat pfadd pfdebug pfmerge psetex rename
    renamenx rpop rpoplpush rpush rpushx sadd sdiffstore setbit setex setnx setrange sinterstore smove sort spop srem
    sunionstore swapdb unlink xack xautoclaim xclaim xdel xgroup|create xgroup|createconsumer xgroup|delconsumer
    xgroup|destroy xgroup|setid xreadgroup xsetid zadd zdiffstore zincrby zmpop zpopmax zpopmin zrangestore zrem
    zremrangebylex zremrangebyrank zremrangebyscore`,
    undefined,
  ],
  ['set', set],
  ['xadd', xadd],
  ['xtrim', trimming],
  ['hsetex', hsetex],
  ['restore restore-asking', restore],
  ['zunionstore zinterstore', combining],
  ['bitop', (args) => (hasWord(args, 1, ['AND', 'OR', 'XOR', 'NOT'], 2) ? undefined : REDIS_8_2)],
  ['geosearchstore', (args) => (hasWord(args, 3, ['BYPOLYGON']) ? { Valkey: '9.0' } : undefined)],
  ['hexpire hexpireat hpexpire hpexpireat hpersist', { Redis: '7.4', Valkey: '9.0' }],
  ['hgetex', { Redis: '8.0', Valkey: '9.0' }],
  ['hgetdel', { Redis: '8.0', Valkey: '9.1' }],
  ['delifeq', { Valkey: '9.0' }],
  ['xdelex xackdel', REDIS_8_2],
  ['delex trimslots', REDIS_8_4],
  ['msetex', { ...REDIS_8_4, Valkey: '9.1' }],
  ['xcfgset xidmprecord', REDIS_8_6],
  // Before 8.6, a time series takes no NaN.
  ['ts.create ts.alter ts.add ts.madd ts.incrby ts.decrby ts.del ts.createrule ts.deleterule', REDIS_8_6],
  ['increx xnack arset armset ardel ardelrange arinsert arring arseek', REDIS_8_8],
  ['lmovem blmovem himport|set', REDIS_8_10],
  [
    `json.arrappend json.arrinsert json.arrpop json.arrtrim json.clear json.del json.forget json.merge json.mset
    json.numincrby json.nummultby json.numpowby json.set json.strappend json.toggle`,
    json,
  ],
  ['cms.initbydim cms.initbyprob', (args) => (args.is(4, 'CELL_SIZE') ? REDIS_8_12 : undefined)],
  ['cms.incrby', cmsIncrby],
  ['bitconvert bitroarop zmove bzmove zmovemember', REDIS_8_12],
  ['saddex sexpire sexpireat spexpire spexpireat spersist bless|set bless|clear', REDIS_8_12],
];

export function ruleFor({ name, flags, family: { listedAs: module } }: Command): Rule {
  if (!(flags & Flag.Write)) return () => undefined;
  const line = WRITES.find(([names]) => names.split(/\s+/).includes(name));
  const [, needs] = line ?? [name, module ? undefined : MAYFLY_ALONE];
  const rule = typeof needs === 'function' ? needs : () => needs;
  // Valkey's modules have some of the same names, but other layouts and other results.
  return module ? (args) => ({ ...(rule(args) ?? REDIS_7_2), module }) : rule;
}
