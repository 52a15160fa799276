import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { stepsFrom } from '../differential/compare';
import { Generator } from '../differential/generator';
import { idempotenceRules, streamRules } from '../differential/rules/streams';
import { untilInfo } from '../persistence/support';
import { hasRedis, startMayfly, startRedis } from '../support/servers';

const SEEDS = Array.from({ length: Number(process.env.MAYFLY_SEEDS ?? 1) }, (_, seed) => seed);
const KEYS = ['stream:0', 'stream:1', 'stream:2'];

const idsOf = (items) => items.map(([id]) => parseInt(id, 10));

test.each(SEEDS)('thousands of entries and pending entries agree with a model (seed %i)', async (seed) => {
  const g = new Generator(seed);
  const client = await (await startMayfly()).connect();
  let entries = Array.from({ length: 3000 }, (_, i) => i + 1);
  const owners = new Map();
  await client.pipeline(entries.map((id) => ['XADD', 's', id, 'n', id]));
  await client.run('XGROUP CREATE s g $');

  for (let round = 0; round < 60; round++) {
    // Runs and scatterings, so that chunks fill, split, thin out and go.
    const first = g.int(1, 3000);
    const ids = g.chance(0.5)
      ? g.some(1, 500, () => g.int(1, 3000))
      : g.some(1, 900, () => 0).map((_, i) => first + i);
    const consumer = g.pick('amy', 'bob');
    const action = g.pick('claim', 'claim', 'claim', 'claim', 'ack', 'ack', 'ack', 'delete');
    if (action === 'claim') {
      await client.call('XCLAIM', 's', 'g', consumer, 0, ...ids, 'FORCE', 'JUSTID');
      const present = new Set(entries);
      for (const id of ids) present.has(id) ? owners.set(id, consumer) : owners.delete(id);
    } else if (action === 'ack') {
      expect(await client.call('XACK', 's', 'g', ...ids)).toBe(ids.filter((id) => owners.delete(id)).length);
    } else {
      const deleted = new Set(ids.slice(0, 250));
      await client.call('XDEL', 's', ...deleted);
      entries = entries.filter((id) => !deleted.has(id));
    }
    const pending = [...owners.keys()].sort((a, b) => a - b).filter((id) => id >= first);
    const [all, own, after, before] = await client.pipeline([
      ['XPENDING', 's', 'g', first, '+', 300],
      ['XPENDING', 's', 'g', first, '+', 300, consumer],
      ['XRANGE', 's', first, '+', 'COUNT', 150],
      ['XREVRANGE', 's', first, '-', 'COUNT', 150],
    ]);
    expect(all.map(([id, owner]) => `${id} ${owner}`)).toEqual(
      pending.slice(0, 300).map((id) => `${id}-0 ${owners.get(id)}`),
    );
    expect(idsOf(own)).toEqual(pending.filter((id) => owners.get(id) === consumer).slice(0, 300));
    expect(idsOf(after)).toEqual(entries.filter((id) => id >= first).slice(0, 150));
    expect(idsOf(before)).toEqual(
      entries
        .filter((id) => id <= first)
        .reverse()
        .slice(0, 150),
    );
  }
});

/** All of a stream but its nodes, and when its consumers were last at work, which no command can set. */
function lasting(info) {
  if (!Array.isArray(info)) return info;
  return (
    info
      .map((item, i) => (/^(radix-tree|seen-time|active-time)/.test(info[i - 1]) ? 'any' : lasting(item)))
      // Redis has this from 8.8, and the entries themselves show who owns them.
      .filter((_, i) => info[i] !== 'nacked-count' && info[i - 1] !== 'nacked-count')
  );
}

async function expectSameStreams(copy, original) {
  for (const key of KEYS) {
    const describe = async (wire) => lasting(await wire.call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0));
    expect(await describe(copy)).toEqual(await describe(original));
  }
}

const automatic = (g) => ['XADD', 'stream:2', 'MAXLEN', '~', g.int(3, 9), '*', 'f', 'v'];
const release = (g) => [
  ['XNACK', g.key('stream'), 'g0', g.pick('SILENT', 'FAIL', 'FATAL'), g.maybe('FORCE')],
  ['IDS', 20, g.some(20, 20, () => g.int(0, 200))],
];
const GROUP_WORK = [...streamRules(0n, { claims: true, gaps: true }), automatic];

for (const [name, start, isThere, rules] of [
  ['Mayfly', startMayfly, true, [...GROUP_WORK, release]],
  ['Redis', startRedis, hasRedis, GROUP_WORK],
]) {
  test.skipIf(!isThere).each(SEEDS)(
    `what is propagated rebuilds the streams on ${name} (seed %i)`,
    async (seed) => {
      const clock = new ManualClock(1_600_000_000_000);
      const { connect, engine } = await startMayfly({ 'stream-node-max-entries': 3 }, { clock });
      const [client, copy] = [await connect(), await (await start()).connect()];
      engine.effects.log.toggleSink(
        (block, at, length) => copy.socket.write(Buffer.from(block.bytes.subarray(at, at + length))),
        true,
      );
      const g = new Generator(seed);
      for (const { words } of stepsFrom(rules, g, 800)) {
        await client.call(...words);
        clock.set(clock.now() + g.int(0, 3));
      }
      copy.send('ECHO', 'end');
      for (let reply = await copy.next(); reply !== 'end'; reply = await copy.next()) {
        expect(JSON.stringify(reply)).not.toContain('"error"');
      }
      await expectSameStreams(copy, client);
    },
  );

  test.skipIf(!isThere).each(SEEDS)(`a replica on ${name} has the same producers (seed %i)`, async (seed) => {
    const { connect, port } = await startMayfly({
      'stream-idmp-maxsize': 3,
      'repl-diskless-sync-delay': 0,
      'repl-redis-version': '8.6',
    });
    const [client, g] = [await connect(), new Generator(seed)];
    const work = () => client.pipeline([...stepsFrom(idempotenceRules(), g, 100)].map(({ words }) => words));
    await work();
    const copy = await (await start({ replicaof: `127.0.0.1 ${port}` })).connect();
    await untilInfo(copy, 'master_link_status', 'up');
    await work();
    expect(await client.run('WAIT 1 0')).toBe(1);
    await expectSameStreams(copy, client);
    expect(await client.info('sync_full')).toBe('1');
  });
}
