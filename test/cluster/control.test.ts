import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import {
  freePort,
  hasRedis,
  isOnPath,
  onBoth,
  startMayfly,
  temporaryFolder,
  until,
} from '../support/servers';
import { formCluster, mayfly, meet, startNode, untilAllSee, untilFollowing, untilUp, viewOf } from './nodes';

const NOBODY = 'f'.repeat(40);
const startNodes = (start, count, settings?) =>
  Promise.all(Array.from({ length: count }, (_, i) => startNode(start, { ...settings?.(i) })));

onBoth('the commands that run a cluster', (reference) => {
  const start = reference === startMayfly ? mayfly : reference;

  test('on a new node', async () => {
    const { wire, id, port, busPort } = await startNode(start);
    await play(wire, [
      ['CLUSTER NODES', `${id} :${port}@${busPort} myself,master - 0 0 0 connected\n`],
      ['CLUSTER INFO', expect.stringMatching(/^cluster_state:fail\r\ncluster_slots_assigned:0\r\n/)],
      ['CLUSTER LINKS', []],
      ['CLUSTER MEET localhost 1', { error: 'ERR Invalid node address specified: localhost:1' }],
      ['CLUSTER MEET 127.0.0.1 60000', error('Invalid node address specified')],
      ['CLUSTER MEET 127.0.0.1 x', error('Invalid base port specified: x')],
      ['CLUSTER MEET 127.0.0.1 1 x', error('Invalid bus port specified: x')],
      ['CLUSTER MEET 127.0.0.1 1 2 3', error("wrong number of arguments for 'MEET'")],
      [`CLUSTER FORGET ${id}`, error("can't forget myself")],
      [`CLUSTER FORGET ${NOBODY}`, error(`Unknown node ${NOBODY}`)],
      [`CLUSTER REPLICATE ${id}`, error("Can't replicate myself")],
      [`CLUSTER REPLICAS ${id}`, []],
      [`CLUSTER COUNT-FAILURE-REPORTS ${id}`, 0],
      ['CLUSTER FAILOVER', error('send CLUSTER FAILOVER to a replica')],
      ['CLUSTER FAILOVER NOW', error('syntax error')],
      ['CLUSTER SET-CONFIG-EPOCH -1', error('Invalid config epoch specified: -1')],
      ['CLUSTER SET-CONFIG-EPOCH 9007199254740993', 'OK'],
      ['CLUSTER SET-CONFIG-EPOCH 1', error('already non-zero')],
      ['CLUSTER BUMPEPOCH', 'STILL 9007199254740993'],
      ['CLUSTER RESET HARD', 'OK'],
      ['CLUSTER BUMPEPOCH', 'BUMPED 1'],
      ['CLUSTER DELSLOTS 1', error('Slot 1 is already unassigned')],
      ['CLUSTER ADDSLOTSRANGE 0 9', 'OK'],
      ['CLUSTER DELSLOTSRANGE 1 2 2 3', error('Slot 2 specified multiple times')],
      ['CLUSTER DELSLOTSRANGE 1 2 3', error("'cluster|delslotsrange'")],
      ['CLUSTER DELSLOTSRANGE 1 2 8 8', 'OK'],
      ['CLUSTER NODES', expect.stringMatching(/ 1 connected 0 3-7 9\n$/)],
      ['CLUSTER FLUSHSLOTS', 'OK'],
      ['CLUSTER SLOTS', []],
      ['CONFIG SET cluster-announce-ip example.com', error('valid IPv4 or IPv6')],
      ['CONFIG SET cluster-announce-hostname a_b', error('alphanumeric')],
      ['CONFIG SET cluster-announce-human-nodename a,b', error('invalid character')],
    ]);
  });

  test('among several nodes', async () => {
    const nodes = await startNodes(start, 3, (i) => ({ 'cluster-announce-hostname': `host${i}` }));
    const [a, b, replica] = nodes;
    await formCluster([a, replica], [b]);
    await a.wire.run('SET b 1');
    await play(a.wire, [
      ['CLUSTER SET-CONFIG-EPOCH 7', error('does not know any other node')],
      [`CLUSTER REPLICATE ${b.id}`, error('must be empty and without assigned slots')],
      [`CLUSTER REPLICATE ${replica.id}`, error('only replicate a master')],
      [`CLUSTER REPLICAS ${replica.id}`, error('is not a master')],
      [
        `CLUSTER SLAVES ${a.id}`,
        [expect.stringMatching(`^${replica.id} .* slave ${a.id} \\d+ \\d+ 1 connected$`)],
      ],
      ['CLUSTER FLUSHSLOTS', error('DB must be empty')],
      [`CLUSTER SETSLOT 9000 MIGRATING ${b.id}`, error('not the owner of hash slot 9000')],
      [`CLUSTER SETSLOT 1 IMPORTING ${b.id}`, error('already the owner of hash slot 1')],
      [`CLUSTER SETSLOT 1 MIGRATING ${NOBODY}`, error("I don't know about node")],
      [`CLUSTER SETSLOT 1 NODE ${replica.id}`, error('Target node is not a master')],
      [`CLUSTER SETSLOT 3300 NODE ${b.id}`, error('while I still hold keys')],
      ['CLUSTER SETSLOT 1 STABLE NOW', error('Invalid CLUSTER SETSLOT action')],
      [`CLUSTER SETSLOT 9000 IMPORTING ${b.id}`, 'OK'],
      [`CLUSTER SETSLOT 1 MIGRATING ${b.id}`, 'OK'],
      ['CLUSTER NODES', expect.stringContaining(`0-8191 [1->-${b.id}] [9000-<-${b.id}]\n`)],
      ['CLUSTER SETSLOT 1 STABLE', 'OK'],
      [`CLUSTER SETSLOT 9000 NODE ${a.id}`, 'OK'],
    ]);
    await play(replica.wire, [
      ['CLUSTER SETSLOT 1 STABLE', error('only with masters')],
      [`CLUSTER FORGET ${a.id}`, error("Can't forget my master")],
    ]);
    await untilAllSee(nodes, (view) => view[a.id].slots.includes('9000') && view[a.id].epoch === 3);

    const entry = (node) => ['127.0.0.1', node.port, node.id, ['hostname', `host${nodes.indexOf(node)}`]];
    await expect
      .poll(() => b.wire.run('CLUSTER SLOTS'), { timeout: 30_000 })
      .toEqual([
        [0, 8191, entry(a), entry(replica)],
        [8192, 8999, entry(b)],
        [9000, 9000, entry(a), entry(replica)],
        [9001, 16_383, entry(b)],
      ]);
    const place = ['port', b.port, 'ip', '127.0.0.1', 'endpoint', '127.0.0.1', 'hostname', 'host1'];
    const state = ['role', 'master', 'replication-offset', 0, 'health', 'online'];
    const shards = await a.wire.run('CLUSTER SHARDS');
    expect(shards).toHaveLength(2);
    expect(shards).toContainEqual([
      'slots',
      [8192, 8999, 9001, 16_383],
      'nodes',
      [['id', b.id, ...place, ...state]],
    ]);
    const links = (await a.wire.run('CLUSTER LINKS')).map((link) => `${link[1]} ${link[3]}`);
    expect(links.sort()).toEqual([b, replica].flatMap(({ id }) => [`from ${id}`, `to ${id}`]).sort());

    // One FORGET reaches all. The replica that is reset loses its keys, and is not taken back in.
    await play(replica.wire, [
      ['CLUSTER RESET'],
      ['DBSIZE', 0],
      ['ROLE', expect.arrayContaining(['master'])],
    ]);
    await a.wire.call('CLUSTER', 'FORGET', replica.id);
    await untilAllSee([a, b], (view) => !view[replica.id]);
    expect(await b.wire.call('CLUSTER', 'FORGET', replica.id)).toBe('OK');
  });
});

test('a shard channel is closed when its slot leaves', async () => {
  const [a, b] = await startNodes(mayfly, 2);
  await formCluster([a], [b]);
  const listener = await a.connect();
  await play(listener, [['SSUBSCRIBE b'], ['SSUBSCRIBE c']]);
  await play(b.wire, [[`CLUSTER SETSLOT 3300 IMPORTING ${a.id}`], [`CLUSTER SETSLOT 3300 NODE ${b.id}`]]);
  expect(await listener.next()).toEqual(['sunsubscribe', 'b', 1]);
});

test('a manual failover loses no acknowledged write, and can be undone at once', async () => {
  const [a, b] = await startNodes(mayfly, 2);
  await formCluster([a, b]);
  let count = 0;
  for (const [from, to] of [
    [a, b],
    [b, a],
    [a, b],
  ]) {
    await untilFollowing(to, from);
    await untilAllSee([from], (view) => view[to.id].primary === from.id);
    await to.wire.run('CLUSTER FAILOVER');
    let reply = await from.wire.run('INCR n');
    for (; reply === count + 1; reply = await from.wire.run('INCR n')) count++;
    expect(reply).toEqual({ error: `MOVED 3432 127.0.0.1:${to.port}` });
    expect(await to.wire.run('INCR n')).toBe(++count);
  }
  // Or CONFIG REWRITE would write a file that no node starts with.
  expect(await a.wire.run('CONFIG GET replicaof')).toEqual(['replicaof', '']);
});

test('a node goes on answering the bus during a busy script', async () => {
  const [a, b] = await startNodes(mayfly, 2, () => ({ 'busy-reply-threshold': 1 }));
  await formCluster([a], [b]);
  const pongsOfA = async () => Number(/pong_received:(\d+)/.exec(await b.wire.run('CLUSTER INFO'))[1]);
  const runner = await a.connect();
  runner.send('EVAL', 'while true do end', 0);
  await until(async () => (await a.wire.run('PING')).error);
  const before = await pongsOfA();
  await until(async () => (await pongsOfA()) > before + 1);
  expect(await a.wire.run('SCRIPT KILL')).toBe('OK');
});

test('a single node meets nobody, and has no file', async () => {
  const { connect } = await startMayfly({ 'cluster-enabled': 'yes', 'cluster-single-node': 'yes' });
  await play(await connect(), [
    ['CLUSTER MEET 127.0.0.1 1', error('cluster-single-node no')],
    ['CLUSTER SAVECONFIG', error('no nodes.conf')],
  ]);
});

test('the bus listens where `bind` says, and follows it', async () => {
  const { server, wire, busPort } = await startNode(mayfly);
  const busEndpoints = () => server.network.listeners.endpoints.filter((it) => it.includes('cluster bus'));
  expect(busEndpoints()).toEqual([`127.0.0.1:${busPort} (cluster bus)`]);
  await wire.call('CONFIG', 'SET', 'bind', '-::1 127.0.0.1');
  expect(busEndpoints().at(-1)).toBe(`127.0.0.1:${busPort} (cluster bus)`);
  await meet([await startNode(mayfly), { wire, busPort, port: 1, id: await wire.run('CLUSTER MYID') }]);
});

test.skipIf(!isOnPath('openssl'))('over TLS, only nodes with a trusted certificate get in', async () => {
  const folder = temporaryFolder();
  const [trusted, other] = ['trusted', 'other'].map((name) => makeCertificate(folder, name));
  const start = async ({ cert, key }, settings = {}) => {
    const tlsPort = await freePort();
    const tls = {
      'tls-cert-file': cert,
      'tls-key-file': key,
      'tls-ca-cert-file': trusted.cert,
      'tls-port': tlsPort,
    };
    const uses = { 'tls-cluster': 'yes', 'tls-replication': 'yes', 'tls-auth-clients': 'no' };
    const ports = { port: await freePort(), 'cluster-port': await freePort() };
    return { ...(await startNode(mayfly, { ...tls, ...uses, ...ports, ...settings })), tlsPort };
  };
  const [a, b] = [await start(trusted), await start(trusted)];
  const outsider = await start(other, { 'cluster-node-timeout': 1 });
  await outsider.wire.call('CLUSTER', 'MEET', '127.0.0.1', a.tlsPort, a.busPort);
  await meet([a, b]);
  await play(a.wire, [['CLUSTER ADDSLOTSRANGE 0 16383']]);
  await play(b.wire, [[`CLUSTER REPLICATE ${a.id}`]]);
  await untilFollowing(b, { port: a.tlsPort });
  await untilUp(b);
  expect(await b.wire.run('GET b')).toEqual({ error: `MOVED 3300 127.0.0.1:${a.port}` });
  await untilAllSee([outsider], (view) => Object.keys(view).length === 1);
  expect(Object.keys(await viewOf(a)).sort()).toEqual([a.id, b.id].sort());
});

test.skipIf(!hasRedis)('redis-cli --cluster creates, grows, checks and fixes a cluster', async () => {
  const nodes = await startNodes(mayfly, 4);
  const [a, b, c, added] = nodes.map(({ port }) => `127.0.0.1:${port}`);
  const cli = async (...words) => {
    const run = promisify(execFile)('redis-cli', ['--cluster', ...words, '--cluster-yes']);
    run.child.stdin.end('yes\n');
    return (await run).stdout;
  };
  expect(await cli('create', a, b, c)).toContain('All 16384 slots covered');
  expect(await cli('add-node', added, a, '--cluster-slave')).toContain('New node added correctly');
  await untilUp(...nodes);
  await nodes[0].wire.call('CLUSTER', 'SETSLOT', 5, 'MIGRATING', nodes[1].id);
  await expect(cli('check', a)).rejects.toMatchObject({
    stdout: expect.stringContaining('slots are open: 5'),
  });
  await cli('fix', a);
  expect(await cli('check', a)).toContain('All nodes agree');
});
