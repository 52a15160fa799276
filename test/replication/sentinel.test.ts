// Stock Sentinel replaces a primary that is killed under load, and ioredis follows it.
// MAYFLY_FAILOVERS=20 does it twenty times, and prints what each one cost.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, isOnPath, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { Wire } from '../support/wire';
import { inStep, node } from './support';

const FAILOVERS = Number(process.env.MAYFLY_FAILOVERS ?? 1);
const WRITES_BETWEEN = 300;
const PLAIN_WRITERS = 8;
const NAME = 'mayfly';

async function startSentinel(primaryPort) {
  const [port, file] = [await freePort(), join(temporaryFolder(), 'sentinel.conf')];
  const lines = [
    `port ${port}`,
    'bind 127.0.0.1',
    `sentinel monitor ${NAME} 127.0.0.1 ${primaryPort} 1`,
    `sentinel down-after-milliseconds ${NAME} 500`,
    `sentinel failover-timeout ${NAME} 2000`,
  ];
  writeFileSync(file, `${lines.join('\n')}\n`);
  const child = spawn('redis-sentinel', [file], { stdio: 'ignore' });
  const exited = once(child, 'close');
  onTestFinished(() => child.kill('SIGKILL') && exited);
  const wire = await until(() => Wire.connect(port).catch(() => undefined));
  onTestFinished(() => wire.close());
  // It would otherwise look for new replicas only every ten seconds.
  await wire.run('SENTINEL DEBUG INFO-PERIOD 500 PUBLISH-PERIOD 100');
  return { port, wire };
}

function startMember(port, primaryPort) {
  return node(startMayflyProcess, {
    ...(port && { port }),
    ...(primaryPort && { replicaof: ['127.0.0.1', primaryPort] }),
    'expiry-stream': 'expired',
  });
}

/** Writes until stopped, and keeps what was acknowledged. With `waits`, that takes both replicas. */
function startWriter(sentinel, name, waits) {
  const client = new Redis({
    sentinels: [{ host: '127.0.0.1', port: sentinel.port }],
    name: NAME,
    retryStrategy: () => 20,
    maxRetriesPerRequest: null,
    // A WAIT that is sent again would vouch for a write that the new primary never saw.
    autoResendUnfulfilledCommands: false,
    commandTimeout: 1000,
  }).on('error', () => {});
  onTestFinished(() => client.disconnect());
  const writer = { acknowledged: [], isRunning: true };
  writer.done = (async () => {
    for (let i = 0; writer.isRunning && client.status !== 'end'; i++) {
      const id = `${name}:${i}`;
      const batch = client
        .pipeline()
        .multi()
        .sadd('written', id)
        .set(id, '', 'PX', 1 + (i % 1500))
        .exec();
      const replies = await (waits ? batch.wait(2, 200) : batch).exec().catch(() => undefined);
      const isDone = replies?.every(([error]) => !error) && (!waits || replies.at(-1)[1] === 2);
      if (isDone) writer.acknowledged.push(id);
    }
  })();
  return writer;
}

async function untilReady(sentinel) {
  await until(async () => {
    const replicas = await sentinel.wire.call('SENTINEL', 'REPLICAS', NAME);
    const [flags, links] = ['flags', 'master-link-status'].map((name) =>
      replicas.map((it) => it[it.indexOf(name) + 1]),
    );
    const primary = await sentinel.wire.call('SENTINEL', 'MASTER', NAME);
    return `${primary[primary.indexOf('flags') + 1]} ${flags} ${links}` === 'master slave,slave ok,ok';
  });
}

async function untilMoreWrites(writers) {
  const goals = writers.map(({ acknowledged }) => acknowledged.length + WRITES_BETWEEN / writers.length);
  await until(() => writers.every(({ acknowledged }, i) => acknowledged.length >= goals[i]));
}

test.skipIf(!isOnPath('redis-sentinel'))(
  'Sentinel fails over under load',
  { timeout: 60_000 * FAILOVERS },
  async () => {
    let primary = await startMember();
    let replicas = await Promise.all([1, 2].map(() => startMember(undefined, primary.port)));
    await inStep(primary, ...replicas);
    const sentinel = await startSentinel(primary.port);
    const plain = Array.from({ length: PLAIN_WRITERS }, (_, i) => startWriter(sentinel, `plain${i}`, false));
    const careful = startWriter(sentinel, 'careful', true);
    const outagesMs = [];

    for (let round = 0; round < FAILOVERS; round++) {
      await untilReady(sentinel);
      await untilMoreWrites([...plain, careful]);
      const [killed, killedAt] = [primary, Date.now()];
      await killed.kill();
      primary = await until(async () => {
        const [, port] = await sentinel.wire.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', NAME);
        return replicas.find((it) => it.port === Number(port));
      });
      await untilMoreWrites(plain);
      outagesMs.push(Date.now() - killedAt);
      replicas = [...replicas.filter((it) => it !== primary), await startMember(killed.port, primary.port)];
    }
    await untilMoreWrites([careful]);
    for (const writer of [...plain, careful]) writer.isRunning = false;
    await Promise.all([...plain, careful].map(({ done }) => done));

    // Sentinel closes the connections of each server that it reconfigures.
    await untilReady(sentinel);
    for (const member of [primary, ...replicas]) member.wire = await member.connect();
    await until(async () => (await primary.wire.info('pending_deadlines')) === '0');
    await inStep(primary, ...replicas);
    const written = new Set(await primary.wire.run('SMEMBERS written'));
    const lostBy = ({ acknowledged }) => acknowledged.filter((id) => !written.has(id));
    expect(lostBy(careful)).toEqual([]);
    const expired = (await primary.wire.run('XRANGE expired - +')).map(([, fields]) => fields[1]);
    expect(expired.length).toBe(written.size);
    expect(expired.every((id) => written.has(id)) && new Set(expired).size).toBe(written.size);
    for (const { wire } of replicas) expect(await wire.run('SCARD written')).toBe(written.size);

    if (!process.env.MAYFLY_FAILOVERS) return;
    console.log({
      acknowledged: plain.flatMap((it) => it.acknowledged).length,
      lost: plain.flatMap(lostBy).length,
      acknowledgedWithWait: careful.acknowledged.length,
      outagesMs: outagesMs.join(' '),
    });
  },
);
