import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Cluster } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../support/certificates';
import { execute, node } from '../support/programs';
import { BIN, temporaryFolder, until } from '../support/servers';
import { commandLineOf, isLinux, launch } from './support';

const KEYS = Array.from({ length: 50 }, (_, i) => `key:${i}`);

function isAlive(pid) {
  try {
    return process.kill(pid, 0) && !(isLinux && commandLineOf(pid) === '');
  } catch {
    return false;
  }
}

/** The first of two in a row, with those of their buses. Below what the system hands out, so that no test takes them. */
async function twoFreePorts() {
  const isFree = (port) =>
    new Promise((resolve) => {
      const probe = createServer().on('error', () => resolve(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
  for (let first = 12_000 + 2 * (process.pid % 2000); ; first += 2) {
    const ports = [0, 1, 10_000, 10_001].map((offset) => first + offset);
    if (!(await Promise.all(ports.map(isFree))).includes(false)) return first;
  }
}

async function startLauncher(cwd, ...words) {
  const launcher = launch(
    [process.execPath, BIN, 'cluster', ...words, '--port', '0', '--bind', '127.0.0.1'],
    { cwd },
  );
  await launcher.printed(/(Ready to accept connections)/);
  const lines = [...launcher.output().matchAll(/(shard-[\w-]+) is at 127.0.0.1:(\d+), as process (\d+)/g)];
  const nodes = Object.fromEntries(lines.map(([, name, port, pid]) => [name, { port: +port, pid: +pid }]));
  const connect = (redisOptions = {}) => {
    const client = new Cluster([{ host: '127.0.0.1', port: nodes['shard-2-node-1'].port }], { redisOptions });
    onTestFinished(() => client.disconnect());
    return client.on('error', () => {});
  };
  return { ...launcher, nodes, connect, pids: Object.values(nodes).map(({ pid }) => pid) };
}

describe.skipIf(process.platform === 'win32')('mayflydb cluster', () => {
  test('serves, stops on a signal, and starts again from its folders on other ports', async () => {
    const dir = temporaryFolder();
    const password = ['--requirepass', 'hush'];
    const first = await startLauncher(dir, '--shards=2', '--replicas', '1', ...password);
    expect(first.output().match(/\[\d\/4]|Ready to accept/g)).toEqual([
      ...[1, 2, 3, 4].map((count) => `[${count}/4]`),
      'Ready to accept',
    ]);
    if (isLinux) expect([first.child.pid, ...first.pids].map(commandLineOf).join()).not.toContain('hush');
    const writer = first.connect({ password: 'hush' });
    await Promise.all(KEYS.map((key) => writer.set(key, key, 'EX', 1000)));
    expect(writer.nodes('master').length).toBe(2);
    writer.disconnect();
    first.child.kill('SIGINT');
    expect(await first.exited).toEqual([0, null]);
    expect(first.pids.filter(isAlive)).toEqual([]);
    expect(readdirSync(dir).sort()).toEqual([
      'shard-1-node-1',
      'shard-1-node-2',
      'shard-2-node-1',
      'shard-2-node-2',
    ]);

    const second = await startLauncher(dir, ...password);
    const reader = second.connect({ password: 'hush' });
    expect(await Promise.all(KEYS.map((key) => reader.get(key)))).toEqual(KEYS);
    expect(await reader.ttl(KEYS[0])).toBeGreaterThan(900);

    process.kill(second.nodes['shard-1-node-2'].pid, 'SIGKILL');
    await second.printed(/(shard-1-node-2: ended with SIGKILL)"/);
    expect(await Promise.all(KEYS.map((key) => reader.get(key)))).toEqual(KEYS);
    second.child.kill('SIGKILL');
    await until(() => !second.pids.some(isAlive));
  });

  test('takes shared files from its own folder, and ends if a shard without replicas dies', async () => {
    const dir = temporaryFolder();
    writeFileSync(join(dir, 'users.acl'), 'user default off\nuser app on >hush ~* +@all');
    writeFileSync(join(dir, 'redis.conf'), '\ufeffaclfile users.acl\r\npidfile pid\r\n');
    const launcher = await startLauncher(dir, 'redis.conf', '--shards', '2');
    expect(await launcher.connect({ username: 'app', password: 'hush' }).set('key', 'v')).toBe('OK');
    expect(existsSync(join(dir, 'pid'))).toBe(true);
    process.kill(launcher.nodes['shard-2-node-1'].pid, 'SIGKILL');
    expect(await launcher.exited).toEqual([1, null]);
    expect(existsSync(join(dir, 'shard-1-node-1/dump.rdb'))).toBe(true);
  });

  test('with only TLS ports, replicas follow by TLS', async () => {
    const dir = temporaryFolder();
    const { cert, key } = makeCertificate(dir, 'node');
    const files = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-ca-cert-file', cert];
    const words = ['--shards', '1', '--replicas', '1', '--tls-port', String(await twoFreePorts()), ...files];
    const launcher = await startLauncher(dir, ...words);
    expect(Object.keys(launcher.nodes)).toHaveLength(2);
    const refusing = [process.execPath, BIN, 'cluster', ...words, '--port', '0', '--tls-replication', 'no'];
    expect((await execute(refusing, { cwd: dir })).stderr).toContain('tls-replication: it must be yes');
  });

  test('says what is wrong, and leaves nothing running', async () => {
    const cwd = temporaryFolder();
    const complaintOf = async (...words) => {
      const { code, stderr } = await execute([process.execPath, BIN, 'cluster', ...words], { cwd });
      return code === 1 && stderr;
    };
    expect(await complaintOf('--shards', '0')).toContain('--shards: expected a whole number from 1 up');
    expect(await complaintOf('--shards', '101', '--replicas', '1')).toContain('200 nodes at most');
    expect(await complaintOf('--daemonize', 'yes')).toContain('daemonize: not for');
    expect(readdirSync(cwd)).toEqual([]);

    const squatter = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => squatter.close());
    const port = String((await until(() => squatter.address())).port);
    expect(await complaintOf('--shards', '1', '--port', port, '--bind', '127.0.0.1')).toMatch(
      /shard-1-node-1: .*already in use/,
    );
    expect(await complaintOf('--shards', '2')).toContain('has a cluster of --shards 1 --replicas 0');
    rmSync(join(cwd, 'shard-1-node-1/nodes.conf'));
    expect(await complaintOf()).toContain('nodes.conf is missing');
  });
});

test('mayflydb run --shards gives the command a cluster with one clock', async () => {
  const program = `
    const seeds = process.env.REDIS_CLUSTER_NODES.split(',');
    const redis = new (require('ioredis').Cluster)([process.env.REDIS_URL]);
    (async () => {
      await Promise.all(['a', 'b', 'c'].map((key) => redis.set(key, 'v', 'EX', 60)));
      const before = await redis.ttl('b');
      await redis.nodes('master')[0].call('MAYFLY', 'CLOCK', 'ADVANCE', 60000);
      const left = await Promise.all(['a', 'b', 'c'].map((key) => redis.exists(key)));
      console.log(seeds.length, before, left.join(''));
      redis.disconnect();
    })()`.replaceAll('\n', '');
  const words = [
    '--shards',
    '3',
    '--replicas',
    '1',
    '--clock',
    'manual',
    '--',
    process.execPath,
    '-e',
    program,
  ];
  expect(await node(BIN, 'run', ...words)).toEqual({ code: 0, stdout: '6 60 000\n', stderr: '' });
  expect(await node(BIN, 'run', '--shards', '2', '--port', '7000', '--', 'true')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^mayflydb: .*'port'/),
  });
});
