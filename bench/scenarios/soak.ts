// Twenty minutes of everything at once. Mayfly and Redis get the same commands and must end with the same data.

import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { batches, replay, type Words, withoutErrors } from '../support/load';
import { mixedCommand } from '../support/mix';
import type { RunningServer } from '../support/servers';

const DURATION_MS = 20 * 60_000;
const SAMPLES = 10;
const ROUND_COMMANDS = 20_000;
const ROUNDS_PER_SAVE = 100;
/** Values grow from a few bytes to this and start again. */
const MAX_VALUE_BYTES = 200;
const ROUNDS_PER_DRIFT = 300;
const KEYS = 20_000;
const MAX_TTL_MS = 2000;
const SCRIPT = `
  local count = redis.call('INCR', KEYS[1])
  return redis.call('HSET', KEYS[2], count % 10, cjson.encode({count, ARGV[1]}))`;

/** Only what does not depend on time may outlive the run, so short TTLs and generated IDs have their own keys. */
function command(random: Random, value: string): Words {
  const [id, ttl] = [random.below(KEYS), 1 + random.below(MAX_TTL_MS)];
  switch (random.below(10)) {
    case 0:
      return ['SET', `brief:${random.int32()}`, value, 'PX', ttl];
    case 1:
      return ['HSETEX', `brief:hash:${id % 100}`, 'PX', ttl, 'FIELDS', 1, random.int32(), value];
    case 2:
      return ['EVAL', SCRIPT, 2, `calls:${id}`, `last:${id}`, value];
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
  while ((await server.info('rdb_bgsave_in_progress')) === 1) await sleep(100);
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

export const isLong = true;

export const scenario: Scenario = async (bench) => {
  const servers = [await bench.start('Mayfly'), await bench.start('Redis')];
  const [random, duration, startedAt] = [new Random(1), bench.size(DURATION_MS), Date.now()];
  const rows = [];
  let round = 0;
  for (let sample = 1; sample <= SAMPLES; sample++) {
    const peaks = servers.map(() => 0);
    for (; Date.now() < startedAt + (duration * sample) / SAMPLES; round++) {
      const value = 'v'.repeat(
        1 + Math.floor((MAX_VALUE_BYTES * (round % ROUNDS_PER_DRIFT)) / ROUNDS_PER_DRIFT),
      );
      const work = [...batches(ROUND_COMMANDS, 100, () => command(random, value))];
      for (const [i, server] of servers.entries()) {
        // A new connection for every few batches.
        await withoutErrors(server, async () => {
          for (let at = 0; at < work.length; at += 10) await replay(server, work.slice(at, at + 10), 1);
        });
        if (round % ROUNDS_PER_SAVE === 0 && (await server.info('rdb_bgsave_in_progress')) === 0)
          await server.call('BGSAVE');
        peaks[i] = Math.max(peaks[i], server.residentBytes() / 1e6);
      }
    }
    rows.push([
      `To minute ${((duration * sample) / SAMPLES / 60_000).toFixed(0)}`,
      (round * ROUND_COMMANDS) / 1e6,
      ...peaks,
    ]);
  }
  await sleep(MAX_TTL_MS);
  const digests = [];
  for (const server of servers) digests.push(await digestOf(server, (dir) => bench.start('Redis', { dir })));
  for (const server of servers) await server.stop();
  if (digests[0] !== digests[1]) throw new Error(`The data differs: ${digests.join(' and ')}`);
  return [
    {
      title: 'Soak: peak resident MB; the digests agree',
      columns: ['', 'Million commands', 'Mayfly', 'Redis'],
      rows,
    },
  ];
};
