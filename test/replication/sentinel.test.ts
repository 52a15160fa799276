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
const PLAIN_WRITERS = 4;
const NAME = 'mayfly';

async function startSentinel(primaryPort) {
  const [port, file] = [await freePort(), join(temporaryFolder(), 'sentinel.conf')];
  const lines = [
    `port ${port}`,
    'bind 127.0.0.1',
    `sentinel monitor ${NAME} 127.0.0.1 ${primaryPort} 1`,
    `sentinel down-after-milliseconds ${NAME} 1000`,
    `sentinel failover-timeout ${NAME} 2000`,
  ];
  writeFileSync(file, `${lines.join('\n')}\n`);
  const child = spawn('redis-sentinel', [file], { stdio: 'ignore' });
  const exited = once(child, 'close');
  const stop = () => child.kill('SIGKILL') && exited;
  onTestFinished(stop);
  const wire = await until(() => Wire.connect(port).catch(() => undefined));
  onTestFinished(() => wire.close());
  // It would otherwise look for replicas every ten seconds, and reconnect so late that a new primary seems down.
  await wire.run('SENTINEL DEBUG INFO-PERIOD 500 PING-PERIOD 100 PUBLISH-PERIOD 100');
  return { port, wire, stop };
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

const fieldOf = (fields, name) => fields[fields.indexOf(name) + 1];

/** Returns the primary's port. On a busy machine Sentinel may fail over unasked, so only it knows which that is. */
function untilReady({ wire }) {
  return until(async () => {
    const [primary, replicas] = await wire.pipeline(
      ['MASTER', 'REPLICAS'].map((word) => ['SENTINEL', word, NAME]),
    );
    const states = replicas.map((it) => `${fieldOf(it, 'flags')} ${fieldOf(it, 'master-link-status')}`);
    return (
      `${fieldOf(primary, 'flags')},${states}` === 'master,slave ok,slave ok' &&
      Number(fieldOf(primary, 'port'))
    );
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
    const first = await startMember();
    const members = [first, ...(await Promise.all([1, 2].map(() => startMember(undefined, first.port))))];
    await inStep(...members);
    const sentinel = await startSentinel(first.port);
    const plain = Array.from({ length: PLAIN_WRITERS }, (_, i) => startWriter(sentinel, `plain${i}`, false));
    const careful = startWriter(sentinel, 'careful', true);
    const outagesMs = [];

    for (let round = 0; round < FAILOVERS; round++) {
      await untilMoreWrites([...plain, careful]);
      const port = await untilReady(sentinel);
      const [killed, killedAt] = [members.findIndex((it) => it.port === port), Date.now()];
      await members[killed].kill();
      const heirPort = await until(async () => {
        const [, current] = await sentinel.wire.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', NAME);
        return Number(current) !== port && current;
      });
      await untilMoreWrites(plain);
      outagesMs.push(Date.now() - killedAt);
      members[killed] = await startMember(port, heirPort);
    }
    await untilMoreWrites([careful]);
    for (const writer of [...plain, careful]) writer.isRunning = false;
    await Promise.all([...plain, careful].map(({ done }) => done));

    const port = await untilReady(sentinel);
    await sentinel.stop();
    for (const member of members) member.wire = await member.connect();
    const primary = members.find((it) => it.port === port);
    await until(async () => (await primary.wire.info('pending_deadlines')) === '0');
    await inStep(...members);
    const written = new Set(await primary.wire.run('SMEMBERS written'));
    const lostBy = ({ acknowledged }) => acknowledged.filter((id) => !written.has(id));
    expect(lostBy(careful)).toEqual([]);
    const expired = (await primary.wire.run('XRANGE expired - +')).map(([, fields]) => fields[1]);
    expect(expired.length).toBe(written.size);
    expect(expired.every((id) => written.has(id)) && new Set(expired).size).toBe(written.size);
    for (const { wire } of members) expect(await wire.run('SCARD written')).toBe(written.size);

    if (!process.env.MAYFLY_FAILOVERS) return;
    console.log({
      acknowledged: plain.flatMap((it) => it.acknowledged).length,
      lost: plain.flatMap(lostBy).length,
      acknowledgedWithWait: careful.acknowledged.length,
      outagesMs: outagesMs.join(' '),
    });
  },
);
