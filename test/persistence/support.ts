import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { stepsFrom } from '../differential/compare';
import { Generator } from '../differential/generator';
import { hashRules } from '../differential/rules/hashes';
import { expiryRules, keyRules } from '../differential/rules/keys';
import { listRules } from '../differential/rules/lists';
import { setRules } from '../differential/rules/sets';
import { sortedSetRules } from '../differential/rules/sorted-sets';
import { streamRules } from '../differential/rules/streams';
import { stringRules } from '../differential/rules/strings';
import { until } from '../support/servers';

const DATABASES = [0, 1, 2];
export const YEAR_2100_MS = 4_102_444_800_000;

export const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Leaves out the steps that are about a deadline passing. */
const timeless = (rule) => (generator) => {
  const made = rule(generator);
  return (made.steps ?? [made]).some((step) => step.waitMs) ? ['PING'] : made;
};

/** Commands of every family, none of which waits. */
export function generatedCommands(seed, count, spread = 8) {
  const rules = [
    stringRules,
    hashRules,
    listRules,
    setRules,
    sortedSetRules,
    streamRules(),
    keyRules,
    expiryRules(),
  ];
  return [...stepsFrom(rules.flat().map(timeless), new Generator(seed, spread), count)].map(
    ({ words }) => words,
  );
}

/** Every type in each of Redis's encodings, with the numbers and lengths at which those change. */
export function everyKindOfValue() {
  const widths = [6, 7, 12, 13, 14, 15, 16, 23, 24, 31, 32, 53, 62];
  const numbers = widths.flatMap((bits) =>
    [-1n, 0n].flatMap((it) => [(1n << BigInt(bits)) + it, -(1n << BigInt(bits)) + it]),
  );
  const lengths = [0, 20, 21, 63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379, 16_384, 300_000];
  const words = [
    ...numbers,
    '-0',
    '007',
    '\0\xff\r\n',
    ...lengths.map((it) => 'abc'.repeat(it).slice(0, it)),
  ];
  const short = words.filter((it) => String(it).length < 60);
  const many = range(700, (i) => `member:${i}`);
  const pairs = (names) => names.flatMap((name, i) => [name, names[(i + 1) % names.length]]);
  const scored = (names) =>
    names.flatMap((name, i) => [['-inf', 'inf', 0.1, 1e300, 7, -(2 ** 53)][i % 6], name]);
  return [
    ...words.map((word, i) => ['SET', `string:${i}`, word]),
    ...words.map((word) => ['SET', word, 'named oddly']),
    ['SET', 'timed', 'v', 'PXAT', YEAR_2100_MS],
    ['SET', 'timed:far', 'v', 'PXAT', '9223372036854775001'],
    ...Object.entries({ short, words, many }).flatMap(([size, names]) => [
      ['RPUSH', `list:${size}`, ...names],
      ['SADD', `set:${size}`, ...names],
      ['ZADD', `zset:${size}`, ...scored(names)],
      ['HSET', `hash:${size}`, ...pairs(names)],
      ['HSET', `timed-hash:${size}`, ...pairs(names)],
      ...[0, 1, 2].map((i) => [
        'HPEXPIREAT',
        `timed-hash:${size}`,
        YEAR_2100_MS + i * 1e9,
        'FIELDS',
        1,
        names[i],
      ]),
      ...names.map((name, i) => [
        'XADD',
        `stream:${size}`,
        `${1 + (i >> 1)}-${(i % 2) * 9}`,
        i % 5 ? 'f' : name,
        name,
      ]),
      ['XGROUP', 'CREATE', `stream:${size}`, 'readers', 0],
      ['XGROUP', 'CREATE', `stream:${size}`, 'late', '$'],
      ['XGROUP', 'CREATECONSUMER', `stream:${size}`, 'late', 'idle'],
      ['XREADGROUP', 'GROUP', 'readers', 'ann', 'COUNT', 5, 'STREAMS', `stream:${size}`, '>'],
      ['XREADGROUP', 'GROUP', 'readers', 'bob', 'COUNT', 600, 'STREAMS', `stream:${size}`, '>'],
      ['XDEL', `stream:${size}`, '1-0', '2-9'],
    ]),
    ...[12, 28, 52].map((count) => ['SADD', `integers:${count}`, ...numbers.slice(0, count)]),
    ['XADD', 'stream:wide', '1-18446744073709551615', 'a', 1, 'b', 2],
    ['XADD', 'stream:wide', '18446744073709551615-3', 'a', 1, 'b', 2],
    ['XADD', 'stream:empty', 'MAXLEN', 0, '5-5', 'a', 1],
    ['PFADD', 'counter', ...many],
    ['SELECT', 2],
    ['SET', 'elsewhere', 'v'],
    ['SELECT', 0],
  ];
}

export async function runAll(wire, commands) {
  expect((await wire.pipeline(commands)).filter((reply) => reply?.error)).toEqual([]);
}

/**
 * Redis counts its own nodes, and released entries only from 8.8. Valkey has no idempotent IDs. A log keeps neither
 * when a consumer was seen nor what it has read.
 */
function streamFacts(info, isExact) {
  const ignored = /^(radix-tree|nacked-count|idmp-|[ip]ids-)/;
  const notLogged = /^(seen-time|active-time|entries-read|lag)$/;
  const isDropped = (name) =>
    typeof name === 'string' && (ignored.test(name) || (!isExact && notLogged.test(name)));
  const strip = (it) =>
    Array.isArray(it) ? it.filter((item, i) => !isDropped(item) && !isDropped(it[i - 1])).map(strip) : it;
  return strip(info);
}

async function readValue(wire, key, type, isExact) {
  if (type === 'string') return wire.call('GET', key);
  if (type === 'list') return wire.call('LRANGE', key, 0, -1);
  if (type === 'set') return (await wire.call('SMEMBERS', key)).sort();
  if (type === 'zset') return wire.call('ZRANGE', key, 0, -1, 'WITHSCORES');
  if (type === 'stream')
    return streamFacts(await wire.call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0), isExact);
  const fields = (await wire.call('HKEYS', key)).sort();
  return Promise.all([
    fields,
    wire.call('HMGET', key, ...fields),
    wire.call('HPEXPIRETIME', key, 'FIELDS', fields.length, ...fields),
  ]);
}

/** All that a server holds, in a form that is equal wherever the data is. */
export async function contentsOf(server, { isExact = true } = {}) {
  const wire = await server.connect();
  const contents = {};
  for (const db of DATABASES) {
    await wire.call('SELECT', db);
    const read = async (key) => {
      const [type, deadline] = await Promise.all([wire.call('TYPE', key), wire.call('PEXPIRETIME', key)]);
      contents[`${db}/${key}`] = JSON.stringify(
        [type, String(deadline), await readValue(wire, key, type, isExact)],
        showBigInt,
      );
    };
    await Promise.all((await wire.call('KEYS', '*')).map(read));
  }
  return contents;
}

const showBigInt = (_, value) => (typeof value === 'bigint' ? String(value) : value);

export const untilInfo = (wire, field, value) => until(async () => (await wire.info(field)) === value);

export const untilRewritten = (wire) =>
  until(async () => !/aof_rewrite_(in_progress|scheduled):1/.test(await wire.call('INFO', 'persistence')));

/** The content of each file in a folder. */
export function filesIn(folder) {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'latin1')]),
  );
}

export function recordingLog() {
  const lines = [];
  const record = (...parts) => lines.push(parts.at(-1));
  return { lines, debug: record, info: record, warn: record, error: record };
}
