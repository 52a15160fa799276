import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Random } from '../../src/base/random';
import { decodePacket } from '../../src/features/cluster/bus/decode';
import { encodePacket } from '../../src/features/cluster/bus/encode';
import { Framing } from '../../src/features/cluster/bus/framing';
import { At, PacketType } from '../../src/features/cluster/bus/packet';
import { SlotSet } from '../../src/features/cluster/topology/slot-set';
import { until } from '../support/servers';
import { formCluster, mayfly, startNode, untilAllSee, viewOf } from './nodes';
import { Simulation } from './simulation';

const [ID, OTHER_ID] = ['a', 'b'].map((it) => it.repeat(40));

function slotsOf(first, last) {
  const slots = new SlotSet();
  slots.addRange(first, last);
  return slots;
}

const described = (id) => ({ id, flags: 1, ip: '::1', mainPort: 7000, otherPort: 0, busPort: 17_000 });

const headerOf = (id) => ({
  ...described(id),
  currentEpoch: 2n ** 63n + 1n,
  configEpoch: 3n,
  offset: 2 ** 40,
  slots: slotsOf(5, 70),
  primaryId: undefined,
  isUp: true,
  packetFlags: 4,
});

const bodiesAbout = (id) => [
  { type: PacketType.Ping, gossip: [], extensions: undefined },
  ...[PacketType.Pong, PacketType.Meet].map((type) => ({
    type,
    gossip: [{ ...described(id), pingSentAt: 1000, pongAt: 2000 }],
    extensions: {
      hostname: 'eight.ch',
      humanName: 'nœud',
      shardId: id,
      secret: id,
      forgotten: [{ id, seconds: 9 }],
    },
  })),
  { type: PacketType.Fail, id },
  { type: PacketType.Update, id, configEpoch: 4n, slots: slotsOf(16_000, 16_383) },
  { type: PacketType.Publish, channel: Buffer.from('\0\r\n'), message: Buffer.alloc(0) },
  { type: PacketType.ShardPublish, channel: Buffer.alloc(0), message: Buffer.alloc(5000, 'm') },
  ...[PacketType.VoteRequest, PacketType.Vote, PacketType.FailoverStart].map((type) => ({ type })),
];

test('a set of slots has the ranges that were added', () => {
  for (let first = 0; first < 20; first++) {
    for (let last = first; last < 40; last++) expect(slotsOf(first, last).ranges()).toEqual([[first, last]]);
  }
});

test('every packet reads as it was written, however the bytes are cut', () => {
  const random = new Random(1);
  const bodies = bodiesAbout(OTHER_ID);
  const stream = Buffer.concat(bodies.map((body) => encodePacket(headerOf(ID), body)));
  for (const most of [3, 3000, 30_000]) {
    const [framing, packets] = [new Framing(() => Infinity), []];
    for (let at = 0, end = 0; at < stream.length; at = end) {
      end = at + 1 + random.below(most);
      framing.push(stream.subarray(at, end));
      for (let bytes = framing.next(); bytes; bytes = framing.next()) packets.push(decodePacket(bytes));
    }
    expect(packets).toEqual(bodies.map((body) => ({ header: headerOf(ID), type: body.type, body })));
    expect(framing.heldBytes).toBe(0);
  }
});

test('no damaged packet makes a node throw, or write a nodes.conf that it cannot read', async () => {
  for (let seed = 1; seed <= 8; seed++) {
    const simulation = await Simulation.of(seed, 2, 1);
    const { nodes, random } = simulation;
    const ids = [...nodes.map(({ myself }) => myself.id), ID];
    const node = nodes[seed % nodes.length];
    let dropped = 0;
    for (let i = 0; i < 250; i++) {
      const header = {
        ...headerOf(simulation.pick(ids)),
        primaryId: simulation.pick([...ids, undefined, undefined]),
        currentEpoch: BigInt(i),
        configEpoch: BigInt(random.below(i)),
      };
      const packet = encodePacket(header, simulation.pick(bodiesAbout(simulation.pick(ids))));
      for (let left = random.below(4); left > 0; left--) {
        // Not in the long run of slots, where no byte is wrong.
        const at = random.below(2)
          ? random.below(At.Slots)
          : At.Primary + random.below(packet.length - At.Primary);
        packet[at] = simulation.pick([0, 1, 8, 10, 32, 44, 255, random.below(256)]);
      }
      const wire = { localIp: '::1', remoteIp: '::1', unsentBytes: 0, send() {}, close: () => dropped++ };
      node.bus.accept(wire).received(packet);
      simulation.run(10);
      if (i % 25 > 0) continue;
      node.kill();
      await node.start();
    }
    expect(dropped).toBeGreaterThan(0);
  }
});

test('a malformed packet costs only its link', async () => {
  const [a, b] = [await startNode(mayfly), await startNode(mayfly)];
  await formCluster([a], [b]);
  const ping = (change, id = ID) => {
    const packet = encodePacket(headerOf(id), { type: PacketType.Ping, gossip: [], extensions: undefined });
    change(packet);
    return packet;
  };
  const send = (bytes) => {
    const socket = connect(a.busPort, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    socket.write(bytes);
    return socket;
  };
  const malformed = [
    'GET / HTTP/1.1\r\n\r\n',
    ping((it) => it.writeUInt32BE(100, At.Length)),
    ping((it) => it.writeUInt32BE(1_000_000, At.Length)),
    ping((it) => it.writeUInt32BE(2 ** 32 - 1, At.Length), b.id),
    ping((it) => it.writeUInt16BE(2, At.Version)),
    ping((it) => it.writeUInt16BE(1, At.GossipCount)),
    ping((it) => it.writeUInt16BE(1, At.ExtensionCount)),
    ping((it) => it.write('\n', At.Sender)),
    ping((it) => it.write('1 2', At.Ip)),
  ];
  for (const bytes of malformed) await new Promise((resolve) => send(bytes).resume().on('close', resolve));

  // A type of a later release is passed over. A stranger gets an answer, but neither a place nor the secret.
  const stranger = send(Buffer.concat([ping((it) => it.writeUInt16BE(99, At.Type)), ping(() => {})]));
  const [answer] = await once(stranger, 'data');
  expect(decodePacket(answer).body).toMatchObject({ type: PacketType.Pong, extensions: undefined });
  expect(Object.keys(await viewOf(a))).toEqual([a.id, b.id]);
  expect(await a.wire.run('CLUSTER INFO')).toMatch(/state:ok.*current_epoch:2\r/s);
});

test('a link with too much unsent is dropped, and made again', async () => {
  const [a, b] = [await startNode(mayfly, { 'cluster-link-sendbuf-limit': '10kb' }), await startNode(mayfly)];
  await formCluster([a], [b]);
  const listener = await b.connect();
  await listener.run('SUBSCRIBE news');
  // One transaction's messages are all queued before any is sent.
  await a.wire.pipeline([['MULTI'], ...Array(10).fill(['PUBLISH', 'other', 'x']), ['EXEC']]);
  expect(await a.wire.run('CLUSTER INFO')).toContain('buffer_limit_exceeded:1\r');
  await untilAllSee([a], (view) => view[b.id].link === 'connected');
  await a.wire.run('PUBLISH news again');
  expect(await listener.next()).toEqual(['message', 'news', 'again']);
});

test('DEBUG drops links and packets', async () => {
  const [a, b] = [await startNode(mayfly), await startNode(mayfly)];
  await formCluster([a], [b]);
  const [, links] = await a.wire.pipeline([
    ['DEBUG', 'CLUSTERLINK', 'KILL', 'ALL', b.id],
    ['CLUSTER', 'LINKS'],
  ]);
  expect(links).toEqual([]);
  await untilAllSee([a, b], (view) => Object.values(view).every(({ link }) => link === 'connected'));

  const listener = await b.connect();
  await listener.run('SUBSCRIBE news');
  await b.wire.call('DEBUG', 'DROP-CLUSTER-PACKET-FILTER', PacketType.Publish);
  await a.wire.run('PUBLISH news lost');
  await until(async () => (await b.wire.run('CLUSTER INFO')).includes('publish_received:1'));
  await b.wire.run('DEBUG DROP-CLUSTER-PACKET-FILTER -1');
  await a.wire.run('PUBLISH news heard');
  expect(await listener.next()).toEqual(['message', 'news', 'heard']);
});
