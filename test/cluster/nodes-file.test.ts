import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '../../src';
import { Random } from '../../src/base/random';
import { ClusterNode, NodeFlag } from '../../src/features/cluster/topology/node';
import {
  formatNodesFile,
  loadNodesFile,
  NodesFileError,
} from '../../src/features/cluster/topology/nodes-file';
import { Topology } from '../../src/features/cluster/topology/topology';
import { error, play } from '../support/cases';
import { temporaryFolder } from '../support/servers';
import { formCluster, mayfly, startNode, untilFollowing, untilUp, viewOf } from './nodes';

const [A, B, C, SHARD, OTHER_SHARD] = [...'abcde'].map((it) => it.repeat(40));
const FILE = `${A} 127.0.0.1:7000@17000,a.example,tls-port=0,nodename=first,shard-id=${SHARD} myself,master - 0 0 3 connected 0-99 101 [5->-${B}] [200-<-${B}]
${C} ::1:7002@17002,,tls-port=8002,shard-id=${OTHER_SHARD} slave,fail,nofailover ${B} 0 0 18446744073709551615 disconnected
${B} :0@0,,tls-port=0,shard-id=${OTHER_SHARD} master,noaddr - 0 0 18446744073709551615 disconnected 102-16383
vars currentEpoch 18446744073709551615 lastVoteEpoch 2
`;

function reread(text, isSecure = false) {
  const topology = new Topology(new ClusterNode('new', SHARD, NodeFlag.Myself | NodeFlag.Primary), '');
  loadNodesFile(topology, text, isSecure, new Random(1));
  return formatNodesFile(topology, isSecure, () => false);
}

test.each(
  Object.entries({
    'as it is': FILE,
    'with CRLF and a BOM': `\uFEFF${FILE.replaceAll('\n', '\r\n')}`,
    'with blank lines, comments and tabs': `\n# Mine\n ${FILE.replaceAll(' ', ' \t').replaceAll('\n', '\n\n')}`,
    'in upper case': FILE.toUpperCase().replace('A.EXAMPLE', 'a.example').replace('FIRST', 'first'),
    "with a later release's fields": FILE.replace(',nodename', ',zone=1,nodename').replace(
      'vars',
      'vars x 1',
    ),
  }),
)('nodes.conf reads the same %s', (_, text) => {
  expect(reread(text)).toBe(FILE);
});

test('the port of an old file is the one that the bus goes with', () => {
  const old = `${A} 127.0.0.1:7000 myself,master - 0 0 1 connected`;
  expect(reread(old)).toContain('127.0.0.1:7000@17000,,tls-port=0,');
  expect(reread(old, true)).toContain('127.0.0.1:7000@17000,,tcp-port=0,');
  expect(reread(FILE, true)).toContain('::1:8002@17002,,tcp-port=7002,');
});

test.each([
  [FILE.slice(0, 300), "line 2: a node's line needs 8 words"],
  [FILE.replace('102-16383', '102-16384'), 'line 3: "102-16384" is not a slot or a range of slots'],
  [FILE.replace('102-', '101-'), 'slot 101 is listed twice'],
  [FILE.replace('noaddr', 'gone'), 'line 3: "gone" is not a flag'],
  [FILE.replace('myself,', ''), 'one line must have the flag myself, and 0 have'],
  [Buffer.from(FILE, 'utf16le').toString(), 'not UTF-16'],
])('a damaged nodes.conf is refused with the reason (%#)', (text, reason) => {
  expect(() => reread(text)).toThrow(reason);
});

test('any file is refused with a reason, or reads the same once it is rewritten', () => {
  const random = new Random(1);
  const parts = FILE.split(/([ ,\n:@=-])/);
  let loaded = 0;
  for (let i = 0; i < 1500; i++) {
    const spoiled = [...parts];
    for (let left = 1 + random.below(2); left > 0; left--)
      spoiled[random.below(parts.length)] = parts[random.below(parts.length + 20)] ?? '';
    let text: string;
    try {
      text = reread(spoiled.join(''));
    } catch (failure) {
      if (failure instanceof NodesFileError) continue;
      throw failure;
    }
    loaded++;
    expect(reread(text), spoiled.join('')).toBe(text);
  }
  expect(loaded).toBeGreaterThan(50);
});

test('a node keeps its file to itself, and does not start on a bad one or touch it', async () => {
  const dir = temporaryFolder();
  const first = await startNode(mayfly, { dir });
  await expect(startNode(mayfly, { dir })).rejects.toThrow('nodes.conf is in use by another server');
  expect((await startNode(mayfly, { dir, 'cluster-config-file': 'other.conf' })).id).not.toBe(first.id);
  await first.server.close();

  writeFileSync(join(dir, 'nodes.conf'), 'port 7000\n');
  await expect(startNode(mayfly, { dir })).rejects.toThrow(/Cannot load .*nodes.conf: line 1/);
  expect(readFileSync(join(dir, 'nodes.conf'), 'utf8')).toBe('port 7000\n');
  expect(readdirSync(dir)).not.toContain('nodes.conf.lock');
});

test('a file that cannot be written is tried again', async () => {
  const dir = temporaryFolder();
  const { wire } = await startNode(mayfly, { dir });
  const obstacle = join(dir, 'temp-nodes.conf');
  mkdirSync(obstacle);
  await play(wire, [
    ['CLUSTER ADDSLOTS 7', 'OK'],
    ['CLUSTER SAVECONFIG', error('error saving the cluster node config')],
  ]);
  rmSync(obstacle, { recursive: true });
  await expect
    .poll(() => readFileSync(join(dir, 'nodes.conf'), 'utf8'), { timeout: 30_000 })
    .toContain('connected 7\n');
});

test('a replica restarts as one, on other ports, and asks only for what it missed', async () => {
  const dir = temporaryFolder();
  const [primary, replica] = [await startNode(mayfly), await startNode(mayfly, { dir })];
  await formCluster([primary, replica]);
  await play(primary.wire, [['SET a 1'], ['WAIT 1 0', 1]]);
  await replica.wire.run('SAVE');
  await replica.server.close();
  await primary.wire.run('SET b 2');

  const back = await startNode(mayfly, { dir });
  await untilFollowing(back, primary);
  await play(primary.wire, [['WAIT 1 0', 1]]);
  expect([back.id, await back.wire.run('DBSIZE')]).toEqual([replica.id, 2]);
  expect(await primary.wire.info('sync_partial_ok')).toBe('1');
});

test('a single node leaves no file, and a real node on its data takes the slots that have keys', async () => {
  const dir = temporaryFolder();
  const single = await startServer({ 'cluster-enabled': true, dir, save: '3600 1' });
  await single.call('SET', 'b', '1');
  await single.close();
  expect(readdirSync(dir)).toEqual(['dump.rdb']);

  const node = await startNode(mayfly, { dir, 'cluster-require-full-coverage': 'no' });
  expect((await viewOf(node))[node.id].slots).toEqual(['3300']);
  await untilUp(node);
  expect(await node.wire.run('GET b')).toBe('1');
});
