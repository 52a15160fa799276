// Twenty minutes of everything at once. Mayfly and Redis get the same commands and must end with the same data.
//
// The collections start as full as the load keeps them, so the data is steady and any growth is the server's own.
// MAYFLY_SOAK_RATE sets the most commands a second that each server gets.

import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { batches, fill, replay, type Words, withoutErrors } from '../support/load';
import { mixedCommand } from '../support/mix';
import type { RunningServer } from '../support/servers';

const DURATION_MS = 20 * 60_000;
const SAMPLES = 10;
const COMMANDS_PER_SECOND = Number(process.env.MAYFLY_SOAK_RATE ?? 25_000);
const ROUND_COMMANDS = 5000;
const ROUND_MS = (1000 * ROUND_COMMANDS) / COMMANDS_PER_SECOND;
const BATCH_COMMANDS = 100;
const BATCHES_PER_CONNECTION = 10;
const ROUNDS_PER_SAVE = 100;
/** Values grow from a few bytes to this and start again. */
const MAX_VALUE_BYTES = 200;
const ROUNDS_PER_DRIFT = 300;
/** Of each type, and the members that `mixedCommand` picks from in each. */
const KEYS = 10_000;
const MEMBERS = 20;
const MAX_TTL_MS = 2000;
const MB = 1e6;
const SCRIPT = `
  local count = redis.call('INCR', KEYS[1])
  return redis.call('HSET', KEYS[2], count % 10, cjson.encode({count, ARGV[1]}))`;

function scriptCall(id: number, value: string): Words {
  return ['EVAL', SCRIPT, 2, `calls:${id}`, `last:${id}`, value];
}

/** Sets lose members as fast as they gain them, as fields do deadlines, so half is where those settle. */
async function fillCollections(server: RunningServer): Promise<void> {
  const value = 'v'.repeat(MAX_VALUE_BYTES / 2);
  const additions: [count: number, make: (id: number, member: string) => Words][] = [
    [MEMBERS, (id, member) => ['HSET', `hash:${id}`, member, value]],
    [MEMBERS / 2, (id, member) => ['HEXPIRE', `hash:${id}`, 3600, 'FIELDS', 1, member]],
    [MEMBERS, (id, member) => ['ZADD', `zset:${id}`, id, member]],
    [MEMBERS / 2, (id, member) => ['SADD', `set:${id}`, member]],
    [5, (id) => ['LPUSH', `list:${id}`, value]],
    [10, (id) => scriptCall(id, value)],
  ];
  for (const [count, make] of additions)
    await fill(server, count * KEYS, (i) => make(i % KEYS, `member:${Math.floor(i / KEYS)}`));
}

/** Only what does not depend on time may outlive the run, so short TTLs and generated IDs have their own keys. */
function command(random: Random, value: string): Words {
  const [id, ttl] = [random.below(KEYS), 1 + random.below(MAX_TTL_MS)];
  switch (random.below(10)) {
    case 0:
      return ['SET', `brief:${random.int32()}`, value, 'PX', ttl];
    case 1:
      return ['HSETEX', `brief:hash:${id % 100}`, 'PX', ttl, 'FIELDS', 1, random.int32(), value];
    case 2:
      return scriptCall(id, value);
    default:
      return mixedCommand(random, KEYS, value);
  }
}

/** Redis's own digest of what the server saves. */
async function digestOf(
  server: RunningServer,
  load: (dir: string) => Promise<RunningServer>,
): Promise<unknown> {
  for (let n = 0; n < 20; n++) await server.call('DEL', `stream:${n}`, `visitors:${n}`);
  while ((await server.info('rdb_bgsave_in_progress', 'persistence')) === 1) await sleep(100);
  await server.call('SAVE');
  const reader = await load(server.dir);
  const persist = `
    for _, key in ipairs(redis.call('KEYS', 'hash:*')) do
      local fields = redis.call('HKEYS', key)
      redis.call('HPERSIST', key, 'FIELDS', #fields, unpack(fields))
    end`;
  await reader.call('EVAL', persist, 0);
  return reader.call('DEBUG', 'DIGEST').finally(() => reader.stop({ keepData: true }));
}

/** Returns the server's data size and resident size after it, in MB. */
async function runRound(server: RunningServer, round: number, work: Buffer[]): Promise<number[]> {
  await withoutErrors(server, async () => {
    for (let at = 0; at < work.length; at += BATCHES_PER_CONNECTION)
      await replay(server, work.slice(at, at + BATCHES_PER_CONNECTION), 1);
  });
  if (round % ROUNDS_PER_SAVE === 0 && (await server.info('rdb_bgsave_in_progress', 'persistence')) === 0)
    await server.call('BGSAVE');
  return [(await server.info('used_memory', 'memory')) / MB, server.residentBytes() / MB];
}

export const isLong = true;

export const scenario: Scenario = async (bench) => {
  const servers = [await bench.start('Mayfly'), await bench.start('Redis')];
  for (const server of servers) await fillCollections(server);
  const [random, sampleMs, startedAt] = [new Random(1), bench.size(DURATION_MS) / SAMPLES, Date.now()];
  const rows = [];
  let round = 0;
  for (let sample = 1; sample <= SAMPLES; sample++) {
    let peaks: number[] = [];
    for (; Date.now() < startedAt + sample * sampleMs; round++) {
      const pace = sleep(ROUND_MS);
      const drift = (round % ROUNDS_PER_DRIFT) / ROUNDS_PER_DRIFT;
      const value = 'v'.repeat(1 + Math.floor(MAX_VALUE_BYTES * drift));
      const work = [...batches(ROUND_COMMANDS, BATCH_COMMANDS, () => command(random, value))];
      const sizes = [];
      for (const server of servers) sizes.push(...(await runRound(server, round, work)));
      peaks = sizes.map((size, i) => Math.max(size, peaks[i] ?? 0));
      await pace;
    }
    rows.push([`To minute ${(sample * sampleMs) / 60_000}`, (round * ROUND_COMMANDS) / 1e6, ...peaks]);
  }
  await sleep(MAX_TTL_MS);
  const digests = [];
  for (const server of servers) digests.push(await digestOf(server, (dir) => bench.start('Redis', { dir })));
  for (const server of servers) await server.stop();
  if (digests[0] !== digests[1]) throw new Error(`The data differs: ${digests.join(' and ')}`);
  const sizeColumns = servers.flatMap(({ name }) => [`${name}, data`, `${name}, resident`]);
  return [
    { title: 'Soak: peak MB; the digests agree', columns: ['', 'Million commands', ...sizeColumns], rows },
  ];
};
