import { readFileSync } from 'node:fs';
import { connect as connectTls } from 'node:tls';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { BlockPool } from '../../src/base/bytes/block-pool';
import { onFreePort } from '../cli/support';
import { makeCertificate } from '../support/certificates';
import { isOnPath, startMayflyProcess, temporaryFolder, until } from '../support/servers';
import { encode, Wire } from '../support/wire';

const MB = 1024 * 1024;

/** No client reads before all have their reply waiting, so the peak does not depend on timing. */
async function exchangeAtOnce(connect, request) {
  const [admin, ...wires] = await Promise.all(Array.from({ length: 13 }, () => connect()));
  for (const wire of wires) wire.socket.pause().write(encode(request));
  await until(async () => (await admin.info(`cmdstat_${request[0].toLowerCase()}`))?.startsWith('calls=12,'));
  for (const wire of wires) wire.socket.resume();
  await Promise.all(wires.map((wire) => wire.next()));
}

/** Each leaves its clients connected unless the server ends them, since an idle client must hold nothing. */
const BURSTS = {
  async 'subscribers that are cut off'(connect) {
    const publisher = await connect();
    for (let i = 0; i < 8; i++) {
      const subscriber = await connect();
      await subscriber.run('SUBSCRIBE news');
      subscriber.socket.pause();
    }
    // What is stored meanwhile comes to lie between the buffers.
    for (let i = 0; (await publisher.call('PUBLISH', 'news', Buffer.alloc(100_000))) > 0; i++) {
      await publisher.call('SET', i, Buffer.alloc(5000));
    }
  },
  async 'large requests and replies'(connect) {
    await exchangeAtOnce(connect, ['ECHO', Buffer.alloc(12 * MB)]);
  },
  async 'large replies over TLS'(connect) {
    await (await connect()).call('SETRANGE', 'k', 12 * MB, 'x');
    await exchangeAtOnce(connect, ['GET', 'k']);
  },
  async 'input that waited behind a blocked command'(connect) {
    const [wire, other] = [await connect(), await connect()];
    const requests = Array(1500).fill(encode(['EXISTS', Buffer.alloc(100_000)]));
    wire.send('BLPOP', 'queue', 0);
    await new Promise((resolve) =>
      wire.socket.write(Buffer.concat([...requests, Buffer.from('*1\r\n')]), resolve),
    );
    await other.run('RPUSH queue job');
    for (let i = 0; i <= requests.length; i++) await wire.next();
  },
};

async function startWithTls() {
  const { cert, key } = makeCertificate(temporaryFolder(), 'own');
  const tls = { 'tls-cert-file': cert, 'tls-key-file': key, 'tls-auth-clients': 'no' };
  const { started, port } = await onFreePort((port) => startMayflyProcess({ 'tls-port': port, ...tls }));
  const connect = () => new Wire(connectTls({ host: '127.0.0.1', port, ca: readFileSync(cert) }));
  return { child: started.child, connect };
}

// One test, so that the seconds of waiting are spent once.
test.skipIf(process.platform !== 'linux' || !isOnPath('openssl'))(
  "a burst's buffers go back to the system",
  async () => {
    const measure = async ([name, burst]) => {
      const { child, connect } = await (name.includes('TLS') ? startWithTls() : startMayflyProcess());
      const megabytes = (field) =>
        new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1024;
      const before = megabytes('VmRSS');
      await burst(connect);
      expect(megabytes('VmHWM') - before, name).toBeGreaterThan(120);
      await until(() => megabytes('VmRSS') - before < 70, 45_000).catch(() => {});
      expect(megabytes('VmRSS') - before, name).toBeLessThan(70);
    };
    await Promise.all(Object.entries(BURSTS).map(measure));
  },
);

test('blocks that are out never overlap, whatever is taken, given and shed', () => {
  const size = fc.integer({ min: 0, max: 25 }).chain((bits) => fc.integer({ min: 1, max: 2 ** bits + 1 }));
  const step = fc.oneof(fc.record({ take: size }), fc.record({ give: fc.nat() }), fc.constant({}));
  const check = (steps) => {
    const [pool, out] = [new BlockPool(), []];
    for (const { take, give } of steps) {
      if (take) {
        const block = pool.take(take);
        const overlaps = ({ buffer, byteOffset, size }) =>
          buffer === block.buffer &&
          byteOffset < block.byteOffset + block.size &&
          block.byteOffset < byteOffset + size;
        expect(block.size).toBeGreaterThanOrEqual(take);
        expect(out.some(overlaps)).toBe(false);
        out.push(block);
      } else if (give === undefined) pool.shed();
      else if (out.length > 0) pool.give(out.splice(give % out.length, 1)[0]);
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 80, maxLength: 120 }), check), { seed: 1, numRuns: 15 });
});

test('a collection is asked for once after a burst, and never while it goes on', () => {
  const [pool, ended] = [new BlockPool(), vi.fn()];
  pool.burstEnded.add(ended);
  for (let period = 0; period < 5; period++) {
    for (const block of Array.from({ length: 20 }, () => pool.take(MB))) pool.give(block);
    pool.shed();
  }
  expect(ended).not.toHaveBeenCalled();
  for (let period = 0; period < 5; period++) pool.shed();
  expect(ended).toHaveBeenCalledOnce();
});
