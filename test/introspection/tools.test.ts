// The programs that people point at Redis, pointed at Mayfly.

import { execFile, spawn, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createClient } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  freePort,
  hasRedis,
  isOnPath,
  startMayfly,
  startRedis,
  temporaryFolder,
  until,
} from '../support/servers';
import { encode } from '../support/wire';

const python = ['python3', '/usr/bin/python3'].find(
  (it) => spawnSync(it, ['-c', 'import redis']).status === 0,
);
const exporter = ['prometheus-redis-exporter', 'redis_exporter'].find(isOnPath);

async function run(program, words, input = undefined) {
  const running = promisify(execFile)(program, words.map(String));
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** Starts a program that runs until the test ends, and returns a way to see its output. */
function background(program, words) {
  const child = spawn(program, words.map(String));
  onTestFinished(() => child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return () => output;
}

async function populated() {
  const server = await startMayfly();
  const wire = await server.connect();
  for (const line of ['DEBUG POPULATE 50', `SET big ${'x'.repeat(500)} EX 999`, 'HSET h a 1 b 2'])
    await wire.run(line);
  return { ...server, wire };
}

describe.skipIf(!isOnPath('redis-cli'))('redis-cli', () => {
  test.each([
    ['--bigkeys', /Biggest string found "big" has 500 bytes/],
    ['--memkeys', /Biggest string found "big" has \d{3} bytes/],
    ['--scan --pattern b*', /^big\n$/],
    ['--latency -i 0.05', /^\d+ \d+ [\d.]+ \d+\n$/],
  ])('%s', async (flags, expected) => {
    const { port } = await populated();
    expect(await run('redis-cli', ['-p', port, ...flags.split(' ')])).toMatch(expected);
  });

  test('--pipe', async () => {
    const { port, wire } = await populated();
    const input = Buffer.concat(Array(1000).fill(encode(['INCR', 'n'])));
    expect(await run('redis-cli', ['-p', port, '--pipe'], input)).toContain('errors: 0, replies: 1000');
    expect(await wire.run('GET n')).toBe('1000');
  });

  test('--stat', async () => {
    const output = background('redis-cli', ['-p', (await populated()).port, '--stat', '-i', 0.001]);
    await until(() => output().split('\n').length > 3);
    expect(output()).toMatch(/^52 +[\d.]+[KM] +2 +0 +\d+ \(\+\d+\) +2 /m);
  });

  test('makes its hints from COMMAND DOCS', async () => {
    const hints = [
      ['GET ', 'key'],
      ['HSET h ', 'field value [field value ...]'],
      ['EXPIRE a 5 ', '[NX|XX|GT|LT]'],
      ['SCAN 0 COUNT 5 ', '[MATCH pattern] [TYPE type]'],
      [
        'CLIENT TRACKING ON BCAST OPTIN OPTOUT NOLOOP ',
        '[REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]]',
      ],
    ];
    const file = join(temporaryFolder(), 'hints');
    writeFileSync(file, hints.map(([typed, hint]) => `"${typed}" "${hint}"\n`).join(''));
    const { port } = await populated();
    expect(await run('redis-cli', ['-p', port, '--test_hint_file', file])).toContain('5/5 passed');
    expect(await run('redis-cli', ['-p', port, 'help', 'get'])).toContain('Returns the string at a key.');
  });
});

test.skipIf(!isOnPath('redis-benchmark'))("redis-benchmark's default run meets no error", async () => {
  const { port, wire } = await populated();
  expect(await run('redis-benchmark', ['-p', port, '-n', 40, '-c', 2, '--csv'])).toMatch(
    /"PING_INLINE".*"XADD"/s,
  );
  expect(await wire.info('total_error_replies')).toBe('0');
});

async function scrape({ port }) {
  const address = `127.0.0.1:${await freePort()}`;
  const output = background(exporter, [
    `-redis.addr=127.0.0.1:${port}`,
    `-web.listen-address=${address}`,
    '-export-client-list',
  ]);
  const metrics = await (await until(() => fetch(`http://${address}/metrics`).catch(() => false))).text();
  expect(output()).not.toContain('level=error');
  return metrics;
}

/** What docs/monitoring.md says is left out. Later exporters than 1.45 read more of it. */
const NOT_EXPORTED =
  /main_thread|dump_payload_sanitizations|slave_expires_tracked_keys|eventloop|reply_buffer|_hz|muzzy|mem_cluster|rehashing|prefetch|io_thread_|repl_kbps|current_active_defrag|module_info/;

test.skipIf(!exporter || !hasRedis)(
  'the Prometheus exporter has the metrics that it has of Redis',
  async () => {
    const namesOf = async (server) => {
      await (await server.connect()).run('SET k v EX 999');
      return new Set((await scrape(server)).match(/^redis_\w+/gm));
    };
    const [ours, theirs] = [await namesOf(await startMayfly()), await namesOf(await startRedis())];
    expect([...theirs].filter((name) => !ours.has(name) && !NOT_EXPORTED.test(name))).toEqual([]);
  },
);

test.skipIf(!exporter)('the Prometheus exporter scrapes it', async () => {
  expect((await scrape(await populated())).split('\n')).toEqual(
    expect.arrayContaining([
      'redis_up 1',
      'redis_db_keys{db="db0"} 52',
      'redis_db_keys_expiring{db="db0"} 1',
      'redis_commands_total{cmd="hset"} 1',
      'redis_connected_clients 2',
      expect.stringMatching(/^redis_memory_used_bytes [1-9]/),
      expect.stringMatching(/^redis_slowlog_length \d/),
    ]),
  );
});

test.skipIf(!python)('redis-py parses the descriptive replies', async () => {
  const script = `
import json, sys, redis
r = redis.Redis(host="127.0.0.1", port=int(sys.argv[1]), decode_responses=True, client_name="py")
r.config_set("slowlog-log-slower-than", 0)
r.get("big")
print(json.dumps([r.slowlog_get(1)[0]["duration"] >= 0, r.info()["db0"]["keys"], r.client_info()["name"],
    len(r.client_list()), r.command()["mset"]["step_count"], r.debug_object("big")["refcount"]]))`;
  const output = await run(python, ['-c', script, (await populated()).port]);
  expect(JSON.parse(output)).toEqual([true, 52, 'py', 2, 2, 1]);
});

test("node-redis's client-side cache drops a value when it changes or expires", async () => {
  const { port, wire } = await populated();
  const client = createClient({ socket: { host: '127.0.0.1', port }, RESP: 3, clientSideCache: {} });
  await client.connect();
  onTestFinished(() => client.destroy());
  expect([await client.get('key:1'), await client.get('key:1')]).toEqual(['value:1', 'value:1']);
  expect(await wire.info('cmdstat_get')).toMatch(/^calls=1,/);
  await wire.run('SET key:1 new');
  await until(async () => (await client.get('key:1')) === 'new');
  await wire.run('PEXPIRE key:1 30');
  await until(async () => (await client.get('key:1')) === null);
});
