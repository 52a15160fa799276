import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../src';
import { cases, error, play } from '../support/cases';
import { freePort, onBoth, startMayfly, until } from '../support/servers';

const CROSS_SLOT = error("CROSSSLOT Keys in request don't hash to the same slot");
const twoGets = 'redis.call(\\"GET\\", \\"a\\") return redis.call(\\"GET\\", \\"b\\")';

const untilUp = (wire) => until(async () => (await wire.run('CLUSTER INFO')).includes('cluster_state:ok'));

onBoth('a cluster of one', (start) => {
  const connect = async () =>
    (await start({ 'cluster-enabled': 'yes', 'cluster-port': await freePort() })).connect();

  test('serves no keys from a reset until it has all slots again', async () => {
    const wire = await connect();
    const id = await wire.run('CLUSTER MYID');
    const getA = `EVAL "return redis.call('GET', 'a')" 0`;
    await play(wire, [
      ['CLUSTER RESET SOON', error('syntax error')],
      ['CLUSTER RESET', 'OK'],
      ['CLUSTER MYID', id],
      ['CLUSTER RESET HARD', 'OK'],
      ['CLUSTER MYID', expect.not.stringContaining(id)],
      ['CLUSTER SLOTS', []],
      ['MGET a b', { error: "CROSSSLOT Keys in request don't hash to the same slot" }],
      [getA, error('Script attempted to access a slot not served')],
      ['CLUSTER ADDSLOTS 16384', error('Invalid or out of range slot')],
      ['CLUSTER ADDSLOTS 1 1', error('Slot 1 specified multiple times')],
      ['CLUSTER ADDSLOTSRANGE 2 1', error('start slot number 2 is greater than end slot number 1')],
      ['CLUSTER ADDSLOTSRANGE 1 2 3', error("arguments for 'cluster|addslotsrange'")],
      ['CLUSTER ADDSLOTS 15495 0 1', 'OK'],
      ['CLUSTER ADDSLOTS 2 1', error('Slot 1 is already busy')],
      ['CLUSTER NODES', expect.stringMatching(/ connected 0-1 15495\n$/)],
      ['CLUSTER INFO', expect.stringMatching(/state:fail\s+cluster_slots_assigned:3\b/)],
      ['GET a', { error: 'CLUSTERDOWN The cluster is down' }],
      [getA, error('while the cluster is down')],
      ['SPUBLISH a hello', 0],
      ['CLUSTER ADDSLOTSRANGE 2 15494 15496 16383', 'OK'],
    ]);
    await untilUp(wire);
    await play(wire, [
      ['SET a 1', 'OK'],
      ['CLUSTER RESET', error('master nodes containing keys')],
      [`EVAL "return redis.call('CLUSTER', 'RESET')" 0`, error('not allowed from script')],
      ['CONFIG GET databases', ['databases', '1']],
    ]);
  });

  test('refuses what a real cluster refuses', async () => {
    const wire = await connect();
    await wire.run('CLUSTER ADDSLOTSRANGE 0 16383');
    await untilUp(wire);
    await play(wire, [
      ['CLUSTER KEYSLOT 123456789', 12739],
      ['CLUSTER KEYSLOT x{a}{b}', 15495],
      ['CLUSTER KEYSLOT {}a', 10875],
      ['MSET {a}1 v {a}2 v', 'OK'],
      ['CLUSTER COUNTKEYSINSLOT 15495', 2],
      ['CLUSTER GETKEYSINSLOT 15495 1', [expect.stringMatching(/^{a}/)]],
      ['CLUSTER COUNTKEYSINSLOT 16384', error('Invalid slot')],
      ['MGET a b', CROSS_SLOT],
      ['SSUBSCRIBE a b', CROSS_SLOT],
      ['MULTI'],
      ['GET a', 'QUEUED'],
      ['GET b', 'QUEUED'],
      ['EXEC', { error: "CROSSSLOT Keys in request don't hash to the same slot" }],
      ['SELECT 0', 'OK'],
      ['SELECT 1', error('SELECT is not allowed in cluster mode')],
      ['MOVE a 1', error('MOVE is not allowed in cluster mode')],
      ['SWAPDB 0 0', error('SWAPDB is not allowed in cluster mode')],
      ['SORT a BY w*', error('BY option of SORT denied in Cluster mode')],
      ['SORT a BY {a}* GET #', []],
      [`EVAL "${twoGets}" 0`, null],
      [`EVAL "#!lua\\n${twoGets}" 0`, error('do not hash to the same slot')],
      [`EVAL "#!lua flags=allow-cross-slot-keys\\n${twoGets}" 0`, null],
      ["EVAL \"return redis.call('MGET', 'a', 'b')\" 0", error("don't hash to the same slot")],
      ['EVAL "#!lua flags=no-cluster\\nreturn 1" 0', error("'no-cluster' flag is set")],
      ['READONLY', 'OK'],
      ['ASKING', 'OK'],
    ]);
    expect(await wire.info('redis_mode')).toBe('cluster');
  });
});

cases('with cluster mode off', {
  'its commands are refused': [
    ['CLUSTER SLOTS', error('cluster support disabled')],
    ['READONLY', error('cluster support disabled')],
  ],
});

test('the node gives the address that it was reached by, or the announced one', async () => {
  const { connect, port } = await startMayfly({ 'cluster-enabled': 'yes', 'cluster-single-node': 'yes' });
  const wire = await connect();
  const id = await wire.run('CLUSTER MYID');
  expect(await wire.run('CLUSTER SLOTS')).toEqual([[0, 16383, ['127.0.0.1', port, id, []]]]);
  await wire.run('CONFIG SET cluster-announce-ip ::1 cluster-announce-port 7000');
  expect(await wire.run('CLUSTER NODES')).toMatch(`${id} ::1:7000@0 myself,master`);
  expect((await wire.run('CLUSTER SHARDS'))[0][3][0].slice(0, 6)).toEqual([
    'id',
    id,
    'port',
    7000,
    'ip',
    '::1',
  ]);
});

test("ioredis's Cluster and node-redis's createCluster work with an embedded server", async () => {
  const server = await startServer({ 'cluster-enabled': true });
  onTestFinished(() => server.close());
  const first = new Cluster([{ host: server.host, port: server.port }]);
  onTestFinished(() => first.disconnect());
  const second = await createCluster({ rootNodes: [{ url: server.url }] }).connect();
  onTestFinished(() => second.destroy());
  await first.set('greeting', 'hello');
  expect(await second.get('greeting')).toBe('hello');
  await expect(first.mget('a', 'b')).rejects.toThrow('CROSSSLOT');
});
