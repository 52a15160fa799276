// Arrays and compressed bitmaps while they are saved, moved and replicated.

import { expect, test } from 'vitest';
import { CompactionPass } from '../../src/store/compaction-pass';
import { LiveSnapshot } from '../../src/store/rdb/live-snapshot';
import { MAYFLY } from '../../src/store/rdb/versions';
import { range, runAll } from '../persistence/support';
import { startMayfly, until } from '../support/servers';

const OPTIONS = {
  audiences: [MAYFLY],
  aux: {},
  libraries: [],
  compresses: true,
  checksums: true,
  keepsUse: false,
};
const COMPRESSING = { 'bitmap-default-roaring': 'yes' };

/** Those named "huge" are large enough to be forked. */
const VALUES = [
  ['ARINSERT', 'array', ...range(2000, String)],
  ['ARINSERT', 'huge array', ...range(6000, (i) => String(i).padEnd(i % 500 ? 200 : 400))],
  ...range(600, (i) => ['SETBIT', 'bitmap', i * 70_000, 1]),
  ['SET', 'huge bitmap', 'mayfly'.repeat(250_000)],
  ['SETBIT', 'huge bitmap', 0, 1],
];

const changes = (i, prefix) => [
  ['ARSET', `${prefix}array`, (i * 499) % 6000, 'changed'],
  ['ARDELRANGE', `${prefix}array`, i * 50, i * 50 + 40],
  ['BITFIELD', `${prefix}bitmap`, 'INCRBY', 'u8', i * 70_000, 1],
];

/** The digest of a dense bitmap, which hashes each run, would take long. */
async function contentOf(wire) {
  const keys = (await wire.run('KEYS *')).sort();
  const read = (key) => (key === 'huge bitmap' ? ['DUMP', key] : ['DEBUG', 'DIGEST-VALUE', key]);
  return [keys, ...(await wire.pipeline(keys.map(read)))].join();
}

test('a snapshot holds them as they were, though they are written to and moved meanwhile', async () => {
  const { connect, engine } = await startMayfly(COMPRESSING);
  const wire = await connect();
  await runAll(wire, VALUES);
  const content = await contentOf(wire);
  const { memory } = engine.keyspace.storage;
  const snapshot = new LiveSnapshot(engine.keyspace, OPTIONS);
  let steps = 0;
  for (; !snapshot.isScanned; snapshot.step()) {
    await runAll(wire, changes(steps++, 'huge '));
    memory.startDraining(Infinity, Infinity);
    for (const pass = new CompactionPass(engine.keyspace.database(0).table); pass.step(); );
    memory.stopDraining();
  }
  expect(steps).toBeGreaterThan(30);
  const chunks = [];
  for (let chunk = snapshot.nextChunk(); chunk; chunk = snapshot.nextChunk()) chunks.push(chunk);
  const copy = await startMayfly();
  const { loading } = copy.server.persistence;
  loading.install(loading.readNow(Buffer.concat(chunks)));
  expect((await contentOf(await copy.connect())) === content).toBe(true);
});

test('a replica gets them in its first copy, and follows their changes', async () => {
  const primary = await startMayfly({ ...COMPRESSING, 'repl-diskless-sync-delay': 0 });
  const [wire, replica] = [await primary.connect(), await (await startMayfly()).connect()];
  await runAll(wire, VALUES);
  await replica.call('REPLICAOF', '127.0.0.1', primary.port);
  await until(async () => (await replica.info('master_link_status')) === 'up');
  await runAll(wire, [
    ...changes(1, ''),
    ...changes(2, 'new '),
    ['SET', 's', 'x'],
    ['BITOP', 'NOT', 'not s', 's'],
  ]);
  expect(await wire.run('WAIT 1 30000')).toBe(1);
  expect((await contentOf(replica)) === (await contentOf(wire))).toBe(true);
  expect(await replica.run('INFO keysizes')).toContain('strings');
});
