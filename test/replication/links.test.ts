// What a replica and its primary do when the other is slow, gone, changed or not what it should be.

import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { SILENT_LOG } from '../../src/base/log';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { PagedBytes } from '../../src/features/replication/paged-bytes';
import { play } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import { freePort, hasRedis, isOnPath, startMayfly, temporaryFolder, until } from '../support/servers';
import { encode } from '../support/wire';
import { follow, fragileLink, inStep, listen, node, startPromptRedis, untilInfo } from './support';

const START_MS = 1e12;
const ID = 'a'.repeat(40);

async function mayflyWithWarnings(settings = {}) {
  const warnings = [];
  const log = { ...SILENT_LOG, warn: (message) => warnings.push(message) };
  const server = await node(startMayfly, settings, { log });
  return { ...server, warned: (pattern) => until(() => warnings.some((it) => pattern.test(it))) };
}

/** Says OK to all but PSYNC, which `answer` gets. */
function scriptedPrimary(answer) {
  return listen((socket) =>
    socket.on('data', (request) => {
      if (request.includes('PSYNC')) answer(socket, request.toString().split('\r\n'));
      else if (!request.includes('ACK')) socket.write('+OK\r\n');
    }),
  );
}

async function snapshotOf(...line) {
  const source = await node(startMayfly);
  await source.wire.call(...line);
  return source.server.persistence.snapshots.toBuffer();
}

const fullSync = (snapshot) =>
  Buffer.concat([Buffer.from(`+FULLRESYNC ${ID} 100\r\n\n$${snapshot.length}\r\n`), snapshot]);

test('paged bytes read back as they were written', () => {
  const random = new Random(1);
  const all = Buffer.from(Array.from({ length: 1 << 20 }, () => random.below(256)));
  const bytes = new PagedBytes(1000);
  while (bytes.end - 1000 < all.length) {
    const at = bytes.end - 1000;
    bytes.append(Slice.of(all).block, at, Math.min(all.length - at, 2 ** random.below(18)));
    const from = bytes.start + random.below(bytes.end - bytes.start + 1);
    bytes.dropBefore(from);
    expect(
      Buffer.concat(bytes.views(from, bytes.end)).equals(all.subarray(from - 1000, bytes.end - 1000)),
    ).toBe(true);
    expect(from - bytes.start).toBeLessThan(1 << 16);
  }
});

describe('a replica', () => {
  test('keeps its data through every kind of bad transfer', async () => {
    const snapshot = await snapshotOf('SET', 'new', 'value');
    const damaged = Buffer.from(snapshot.toString('latin1').replace('value', 'VALUE'), 'latin1');
    const answers = [
      [fullSync(snapshot).subarray(0, -5), /closed the connection/],
      [fullSync(damaged), /checksum/],
      [`+FULLRESYNC ${ID} 1\r\n$EOF:${ID}\r\n${ID}`, /RDB file/],
      [`+FULLRESYNC ${ID} 1\r\n$-1\r\n`, /no snapshot/],
      ['+CONTINUE\r\n', /makes no sense/],
      ['-LOADING wait\r\n', /refused: LOADING/],
      ['HTTP/1.1 400\r\n', /not that of a Redis server/],
      ['+'.repeat(20_000), /too long/],
    ];
    const replica = await mayflyWithWarnings();
    await replica.wire.run('SET old value');
    for (const [answer, warning] of answers) {
      const primary = await scriptedPrimary((socket) => socket.end(answer));
      await replica.wire.call('REPLICAOF', '127.0.0.1', primary.port);
      await replica.warned(warning);
      expect(await replica.wire.run('KEYS *')).toEqual(['old']);
    }
    await follow(replica, await scriptedPrimary((socket) => socket.write(fullSync(snapshot))));
    expect(await replica.wire.run('KEYS *')).toEqual(['new']);
  });

  test('applies each command once, wherever the link breaks', async () => {
    const snapshot = await snapshotOf('PING');
    const units = [
      [['INCR', 'n']],
      [['MULTI'], ['SELECT', 1], ['INCR', 'n'], ['INCR', 'n'], ['EXEC']],
      [['INCR', 'n']],
    ];
    const stream = Buffer.concat(units.flat().map(encode));
    let reach = 0;
    const primary = await scriptedPrimary((socket, words) => {
      const isNew = words[4] === '?';
      socket.write(isNew ? fullSync(snapshot) : '+CONTINUE\r\n');
      reach += 9;
      socket.write(stream.subarray(isNew ? 0 : words[6] - 101, reach));
      if (reach < stream.length) socket.end();
    });
    const replica = await node(startMayfly);
    await replica.wire.call('REPLICAOF', '127.0.0.1', primary.port);
    await untilInfo(replica, 'master_repl_offset', 100 + stream.length);
    await play(replica.wire, [['GET n', '1'], ['SELECT 1'], ['GET n', '3']]);
  });

  test('stops at a command that it cannot apply, and asks for a snapshot', async () => {
    const commands = [
      ['SET', 'a', 1],
      ['GRAPH.QUERY', 'secret'],
      ['SET', 'a', 2],
    ];
    const stream = [fullSync(await snapshotOf('PING')), ...commands.map(encode)];
    const askedIds = [];
    const primary = await scriptedPrimary((socket, words) => {
      if (askedIds.push(words[4]) === 1) socket.write(Buffer.concat(stream));
    });
    const replica = await mayflyWithWarnings();
    await replica.wire.call('REPLICAOF', '127.0.0.1', primary.port);
    await replica.warned(/full sync is needed: ERR unknown command 'GRAPH.QUERY'$/);
    await until(() => askedIds.length === 2);
    expect(askedIds).toEqual(['?', '?']);
    expect([await replica.wire.run('GET a'), await replica.wire.info('master_link_status')]).toEqual([
      '1',
      'down',
    ]);
  });

  test('that is empty keeps out of elections until it has synced', async () => {
    const [primary, silent] = [await node(startMayfly), await listen(() => {})];
    const empty = await node(startMayfly, { replicaof: `127.0.0.1 ${silent.port}` });
    const [demoted, filled] = [await node(startMayfly), await node(startMayfly)];
    await filled.wire.run('SET k v');
    for (const { wire } of [demoted, filled]) await wire.call('REPLICAOF', '127.0.0.1', silent.port);
    const priorities = () =>
      Promise.all([empty, demoted, filled].map(({ wire }) => wire.info('slave_priority')));
    expect(await priorities()).toEqual(['0', '0', '100']);
    expect(await empty.wire.run('CONFIG GET replica-priority')).toEqual(['replica-priority', '100']);
    await follow(empty, primary);
    await empty.wire.call('REPLICAOF', '127.0.0.1', silent.port);
    expect(await priorities()).toEqual(['100', '0', '100']);
  });

  test('hides what is due until it is promoted, and then reports each expiry once', async () => {
    const clocks = [new ManualClock(START_MS), new ManualClock(START_MS)];
    const [primary, replica] = await Promise.all(
      clocks.map((clock) => node(startMayfly, { 'expiry-stream': 'expired' }, { clock })),
    );
    await follow(replica, primary);
    await play(primary.wire, [
      ['SET early v PX 10'],
      ['SET late v PX 20'],
      ['HSET h kept v'],
      ['HSETEX h PX 20 FIELDS 1 f v'],
    ]);
    await inStep(primary, replica);
    clocks[1].set(START_MS + 30);
    await play(replica.wire, [
      ['MGET early late', [null, null]],
      ['HKEYS h', ['kept']],
      ['XLEN expired', 0],
    ]);
    clocks[0].set(START_MS + 15);
    await until(async () => (await replica.wire.run('XLEN expired')) === 1);
    await replica.wire.run('REPLICAOF NO ONE');
    await until(async () => (await replica.wire.run('XLEN expired')) >= 3);
    const entries = await replica.wire.run('XRANGE expired - +');
    expect(entries.map(([, fields]) => fields[1]).sort()).toEqual(['early', 'h', 'late']);
  });

  test('logs in', async () => {
    const primary = await node(startMayfly);
    await play(primary.wire, [
      ['ACL SETUSER copier on >pässword +psync +replconf +ping'],
      ['CONFIG SET requirepass other'],
    ]);
    const replica = await mayflyWithWarnings({ replicaof: `127.0.0.1 ${primary.port}` });
    await replica.warned(/NOAUTH/);
    await primary.wire.call('ACL', 'SETUSER', 'copier', Buffer.from('>pässword'));
    await replica.wire.call('CONFIG', 'SET', 'masteruser', 'copier', 'masterauth', Buffer.from('pässword'));
    await untilInfo(replica, 'master_link_status', 'up');
  });

  test.skipIf(!isOnPath('openssl'))('uses TLS, and trusts only its own authorities', async () => {
    const folder = temporaryFolder();
    const [ours, other] = [makeCertificate(folder, 'ours'), makeCertificate(folder, 'other')];
    const files = { 'tls-cert-file': ours.cert, 'tls-key-file': ours.key, 'tls-ca-cert-file': ours.cert };
    const port = await freePort();
    const primary = await node(startMayfly, { ...files, port: await freePort(), 'tls-port': port });
    await primary.wire.run('DEBUG POPULATE 1000');
    const secure = { ...files, 'tls-replication': 'yes', replicaof: `127.0.0.1 ${port}` };
    const replica = await mayflyWithWarnings({ ...secure, 'tls-ca-cert-file': other.cert });
    await replica.warned(/certificate/);
    await replica.wire.call('CONFIG', 'SET', 'tls-ca-cert-file', ours.cert);
    await play(primary.wire, [['SET a 1'], ['WAIT 1 0', 1]]);
    expect(await replica.wire.run('DBSIZE')).toBe(1001);
  });

  test('goes on from its snapshot after a restart', async () => {
    const primary = await node(startMayfly);
    const settings = { dir: temporaryFolder(), replicaof: `127.0.0.1 ${primary.port}` };
    const before = await node(startMayfly, settings);
    await play(primary.wire, [['WAIT 1 0'], ['SELECT 2'], ['INCR n'], ['WAIT 1 0']]);
    await before.wire.run('SAVE');
    await before.server.close();
    await primary.wire.run('INCR n');
    const after = await node(startMayfly, settings);
    await inStep(primary, after);
    await play(after.wire, [['SELECT 2'], ['GET n', '2']]);
    expect(await primary.wire.info('sync_full')).toBe('1');
  });

  test('leaves a primary that has gone silent', async () => {
    const replica = await mayflyWithWarnings({ 'repl-timeout': 1 });
    await replica.wire.call('REPLICAOF', '127.0.0.1', (await listen(() => {})).port);
    await replica.warned(/silent/);
  });
});

describe('a primary', () => {
  test('sends a snapshot only when its backlog does not reach back far enough', async () => {
    const [primary, replica] = [
      await node(startMayfly, { 'repl-backlog-size': '16kb' }),
      await node(startMayfly),
    ];
    let isDown = false;
    const link = await fragileLink(primary, () => (isDown ? 0 : Infinity));
    await follow(replica, link);
    for (const [bytes, snapshots] of [
      [10_000, '1'],
      [200_000, '2'],
    ]) {
      [isDown, link.budget] = [true, 0];
      link.cut();
      await untilInfo(primary, 'connected_slaves', 0);
      await primary.wire.call('APPEND', 'text', 'x'.repeat(bytes));
      await primary.wire.call('PING');
      [isDown, link.budget] = [false, Infinity];
      await inStep(primary, replica);
      expect(await primary.wire.info('sync_full')).toBe(snapshots);
    }
    expect(await replica.wire.run('STRLEN text')).toBe(210_000);
  });

  test.each(['no', 'eof'])('cuts off a replica that does not read (capa %s)', async (capa) => {
    const primary = await node(startMayfly, { 'client-output-buffer-limit': 'replica 2mb 0 0' });
    const stalled = await primary.connect();
    await stalled.call('REPLCONF', 'capa', capa);
    stalled.socket.pause();
    stalled.send('PSYNC', '?', -1);
    await untilInfo(primary, 'connected_slaves', 1);
    await until(async () => {
      await primary.wire.call('SET', 'big', 'x'.repeat(1 << 19));
      return (await primary.wire.info('connected_slaves')) === '0';
    });
    expect(await primary.wire.info('client_output_buffer_limit_disconnections')).toBe('1');
  });

  test.each([['Mayfly', startMayfly], ...(hasRedis ? [['Redis', startPromptRedis]] : [])])(
    'that restarts from its snapshot lets %s go on, with what came due meanwhile',
    async (_, start) => {
      const settings = { dir: temporaryFolder(), save: '3600 1' };
      const [first, replica] = await Promise.all([
        node(startMayfly, settings, { clock: new ManualClock(START_MS) }),
        node(start),
      ]);
      await follow(replica, first);
      await play(first.wire, [['SELECT 3'], ['SET lasting 1'], ['SET brief 1 PX 500'], ['WAIT 1 0', 1]]);
      await replica.wire.call('REPLICAOF', '127.0.0.1', (await listen(() => {})).port);
      await first.server.shutdown.close(1000);
      await first.server.close();
      const second = await node(startMayfly, settings, { clock: new ManualClock(START_MS + 1000) });
      await follow(replica, second);
      await play(second.wire, [['SET later 1'], ['WAIT 1 0', 1]]);
      await play(replica.wire, [['GET later', '1'], ['SELECT 3'], ['KEYS *', ['lasting']]]);
      const fields = [
        'sync_full',
        'sync_partial_ok',
        'rdb_last_load_keys_expired',
        'rdb_last_load_keys_loaded',
      ];
      expect(await Promise.all(fields.map((it) => second.wire.info(it)))).toEqual(['0', '1', '1', '1']);
    },
  );

  test('that restarts without its last writes syncs a replica that has them in full', async () => {
    const settings = { dir: temporaryFolder() };
    const [first, replica] = await Promise.all([node(startMayfly, settings), node(startMayfly)]);
    await follow(replica, first);
    await play(first.wire, [['SET k saved'], ['SAVE'], ['SET k lost'], ['WAIT 1 0', 1]]);
    await replica.wire.call('REPLICAOF', '127.0.0.1', (await listen(() => {})).port);
    await first.server.close();
    const second = await node(startMayfly, settings);
    await play(second.wire, [['SET other longer-than-what-was-lost']]);
    await follow(replica, second);
    expect([await replica.wire.run('GET k'), await second.wire.info('sync_full')]).toEqual(['saved', '1']);
  });

  test('counts a replica as good as soon as it shows it as online', async () => {
    const primary = await node(startMayfly, { 'min-replicas-to-write': 1, 'min-replicas-max-lag': 1000 });
    const loading = await primary.connect();
    await loading.run('REPLCONF capa eof');
    loading.socket.removeAllListeners('data').write(encode(['PSYNC', '?', '-1']));
    await until(async () => (await primary.wire.info('slave0'))?.includes('state=online'));
    expect(await primary.wire.run('SET k v')).toBe('OK');
  });

  test('starts its replicas over when its data is replaced', async () => {
    const [primary, replica] = [await node(startMayfly, { dir: temporaryFolder() }), await node(startMayfly)];
    await follow(replica, primary);
    await play(primary.wire, [['SET a 1'], ['SAVE'], ['SET a 2'], ['WAIT 1 0'], ['DEBUG RELOAD NOSAVE']]);
    await inStep(primary, replica);
    expect(await replica.wire.run('GET a')).toBe('1');
  });

  test('that is demoted loses the writes that its replica never got, even those of the same transaction', async () => {
    const [old, heir] = [await node(startMayfly), await node(startMayfly)];
    await follow(heir, old);
    await heir.wire.run('REPLICAOF NO ONE');
    await play(old.wire, [['MULTI'], ['SET lost 1'], [`REPLICAOF 127.0.0.1 ${heir.port}`], ['EXEC']]);
    await inStep(old, heir);
    expect(await old.wire.run('DBSIZE')).toBe(0);
  });
});

test.skipIf(!hasRedis)(
  'the data moves from Redis and back with FAILOVER, with one snapshot in all',
  async () => {
    const [redis, mayfly] = [
      await node(startPromptRedis, { 'repl-diskless-sync': 'no' }),
      await node(startMayfly),
    ];
    await follow(mayfly, redis);
    await redis.wire.run('SELECT 5');
    await mayfly.wire.run('SELECT 5');
    for (const [from, to] of [
      [redis, mayfly],
      [mayfly, redis],
    ]) {
      await play(from.wire, [['INCR n'], ['WAIT 1 0', 1], ['FAILOVER', 'OK']]);
      await untilInfo(to, 'role', 'master');
      await untilInfo(from, 'master_link_status', 'up');
    }
    await play(redis.wire, [
      ['INCR n', 3],
      ['WAIT 1 0', 1],
    ]);
    expect(await mayfly.wire.run('GET n')).toBe('3');
    expect([await redis.wire.info('sync_full'), await mayfly.wire.info('sync_full')]).toEqual(['1', '0']);
  },
);
