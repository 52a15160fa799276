import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { error, play } from '../support/cases';
import { startMayfly, temporaryFolder, until } from '../support/servers';
import { JumpingClock, toObject } from './support';

const START = 1_800_000_000_000;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

async function start(settings = {}) {
  const clock = new JumpingClock(START);
  const server = await startMayfly(settings, { clock });
  const client = await server.connect();
  const run = (...lines) =>
    play(
      client,
      lines.map((line) => [line]),
    );
  const why = async (key, wire = client) => {
    const reply = await wire.call('MAYFLY', 'WHY', key);
    return reply && toObject(reply);
  };
  return { ...server, clock, client, run, why };
}

test('it says when, by which command and by which client, even one that has gone', async () => {
  const { connect, clock, client, why } = await start();
  const other = await connect();
  await play(other, [['CLIENT SETNAME janitor'], ['SET k v']]);
  expect(await why('k')).toBeNull();
  const id = await other.run('CLIENT ID');
  const address = `127.0.0.1:${other.socket.localPort}`;
  clock.set(START + 5);
  await play(other, [['UNLINK k'], ['CLIENT SETNAME later']]);
  other.close();
  await until(async () => (await client.info('connected_clients')) === '1');
  expect(await why('k')).toEqual({
    cause: 'deleted',
    removed: 'key',
    time: START + 5,
    command: 'unlink',
    'client-id': id,
    'client-address': address,
    'client-name': 'janitor',
    user: 'default',
  });
});

test("removals in one millisecond each keep the client's name and user of then", async () => {
  const { run, why } = await start();
  await run('MSET a 1 b 1 c 1', 'DEL a', 'CLIENT SETNAME second', 'DEL b');
  await run('ACL SETUSER other on nopass ~* +@all', 'AUTH other any', 'DEL c');
  const who = async (key) => why(key).then((it) => `${it['client-name']} ${it.user}`);
  expect([await who('a'), await who('b'), await who('c')]).toEqual([
    'undefined default',
    'second default',
    'second other',
  ]);
});

test.each([
  [['SET k 1', 'SET k 2'], 'overwritten', 'key', 'set'],
  [['HSET k f v', 'SADD s a', 'SUNIONSTORE k s'], 'overwritten', 'key', 'sunionstore'],
  [['SET k 1', 'SET o 2', 'RENAME o k'], 'overwritten', 'key', 'rename'],
  [['SET k 1', 'RENAME k o'], 'renamed', 'key', 'rename'],
  [['SET k 1', 'MOVE k 1'], 'renamed', 'key', 'move'],
  [['SET k 1', 'SWAPDB 0 1'], 'renamed', 'key', 'swapdb'],
  [['SET k 1', 'FLUSHALL'], 'flushed', 'key', 'flushall'],
  [['SET k 1', 'SINTERSTORE k nothing'], 'deleted', 'key', 'sinterstore'],
  [['RPUSH k a', 'LPOP k'], 'deleted', 'key', 'lpop'],
  [['SET k 1', 'MULTI', 'GETDEL k', 'PING', 'EXEC'], 'deleted', 'key', 'getdel'],
  [['SET k 1', `EVAL "redis.call('del', 'k')" 0`], 'deleted', 'key', 'eval'],
  [['SET k 1', 'EXPIRE k 0'], 'expired', 'key', 'expire'],
  [['HSET k a 1 b 2', 'HDEL k a'], 'deleted', 'member', 'hdel', 'a'],
  [['HSET k a 1', 'HDEL k a'], 'deleted', 'key', 'hdel', 'a'],
  [['HSET k a 1 b 2', 'HEXPIRE k 0 FIELDS 1 a'], 'expired', 'member', 'hexpire', 'a'],
  [['SADD k a b', 'SREM k a nobody'], 'deleted', 'member', 'srem', 'a'],
  [['SADD k a', 'SEXPIRE k 0 MEMBERS 1 a'], 'expired', 'key', 'sexpire', 'a'],
  [['ZADD k 1 a 2 b', 'ZREM k b'], 'deleted', 'member', 'zrem', 'b'],
  [['ZADD k 1 a 2 b', 'ZEXPIRE k 0 MEMBERS 1 a'], 'expired', 'member', 'zexpire', 'a'],
  [['SADD k a b', 'SPOP k'], 'deleted', 'member', 'spop'],
  [['ZADD k 1 a 2 b', 'ZREMRANGEBYRANK k 0 0'], 'deleted', 'member', 'zremrangebyrank'],
])('after %j: %s', async (lines, cause, removed, command, member = undefined) => {
  const { run, why } = await start();
  await run(...lines);
  const answer = await why('k');
  expect([answer.cause, answer.removed, answer.command, answer.member]).toEqual([
    cause,
    removed,
    command,
    member,
  ]);
});

test('edits, other keys and other databases leave no record', async () => {
  const { run, why } = await start();
  await run(
    'SET n 1',
    'INCR n',
    'APPEND n 0',
    'RPUSH l a b',
    'LPOP l',
    'HSET h f 1',
    'HSET h f 2',
    'DEL none',
  );
  await run('SELECT 1', 'SET n 1', 'DEL n', 'SET l 1', 'FLUSHDB', 'SELECT 0');
  for (const key of ['n', 'l', 'h', 'none', '']) expect(await why(key)).toBeNull();
});

test.each(['set', 'jump'])('an expiry has its deadline, and blames no reader (clock.%s)', async (move) => {
  const { run, why, clock } = await start();
  await run('SET k v PX 10', 'HSETEX h PX 10 FIELDS 1 a 1', 'HSETEX h PX 20 FIELDS 1 b 1');
  const expired = (ms) => ({ cause: 'expired', time: START + ms, deadline: START + ms });
  clock[move](START + 10);
  expect(await why('k')).toEqual({ ...expired(10), removed: 'key' });
  expect(await why('h')).toEqual({ ...expired(10), removed: 'member', member: 'a' });
  clock[move](START + 20);
  expect(await why('h')).toEqual({ ...expired(20), removed: 'key', member: 'b' });
});

test('an eviction is told apart', async () => {
  const { client, run, why } = await start({ 'maxmemory-policy': 'allkeys-random' });
  await run('SET k v', 'CONFIG SET maxmemory 1');
  await until(async () => (await client.run('DBSIZE')) === 0);
  expect(await why('k')).toMatchObject({ cause: 'evicted', removed: 'key' });
});

test('the last 10,000 expiries outlast any number of overwrites, and never hide a later removal', async () => {
  const { client, run, why, clock } = await start();
  await client.pipeline(times(10_001, (i) => ['SET', `e${i}`, 'v', 'PX', Math.min(i + 1, 3)]));
  clock.set(START + 3);
  await until(async () => (await client.info('expired_keys')) === '10001');
  await run('SET e7 v', 'DEL e7', 'SET other v', 'DEL other');
  await client.pipeline(times(10_002, () => ['SET', 'busy', 'v']));
  expect(await why('e0')).toBeNull();
  expect(await why('e7')).toMatchObject({ cause: 'deleted' });
  const answers = await client.pipeline(times(1000, (i) => ['MAYFLY', 'WHY', `e${1 + i * 10}`]));
  expect(answers.map((it) => it?.[1])).toEqual(times(1000, () => 'expired'));
  expect(await why('other')).toBeNull();
});

test('a large flush is recorded for the database as a whole', async () => {
  const { client, run, why, clock } = await start();
  await run('SET gone v PX 1', 'SET back v PX 1');
  clock.set(START + 1);
  await client.pipeline(times(1500, (i) => ['SET', i ? `k${i}` : 'back', 'v']));
  await run('SET back again', 'FLUSHDB', 'SET k2 v', 'DEL k2');
  expect(await why('k1')).toMatchObject({ cause: 'flushed', removed: 'database', command: 'flushdb' });
  const causes = [await why('gone'), await why('back'), await why('k2')].map(({ cause }) => cause);
  expect(causes).toEqual(['expired', 'flushed', 'deleted']);
});

test('long keys are told apart, and long names are cut', async () => {
  const { client, why } = await start();
  const long = (middle) => `${'x'.repeat(100_000)}${middle}${'y'.repeat(100_000)}`;
  await client.call('CLIENT', 'SETNAME', long('n'));
  await client.call('HSET', long('a'), long('f'), 'v');
  await client.call('HDEL', long('a'), long('f'));
  const cut = 'x'.repeat(64);
  expect(await why(long('a'))).toMatchObject({ member: cut, 'member-length': 200_001, 'client-name': cut });
  expect(await why(long('b'))).toBeNull();
});

test('it needs the right to read the key, and says who others are only to those who may list clients', async () => {
  const { client, run, why } = await start();
  await run('MSET mine:1 v theirs:1 v', 'DEL mine:1 theirs:1');
  await run('ACL SETUSER app on >pw ~mine:* %W~theirs:* +@all -@admin', 'AUTH app pw');
  expect(Object.keys(await why('mine:1'))).toEqual(['cause', 'removed', 'time', 'command', 'client-id']);
  await play(client, [['MAYFLY WHY theirs:1', error('NOPERM')]]);
});

test('what a log replays is not recorded, and turning the record off drops it', async () => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes' };
  const first = await start(settings);
  await first.run('SET k v', 'DEL k');
  await first.server.close();
  const { client, run, why } = await start(settings);
  expect(await why('k')).toBeNull();
  await run('SET k v', 'DEL k', 'CONFIG SET removal-record no');
  await play(client, [['MAYFLY WHY k', error('removal-record')], ['CONFIG SET removal-record yes']]);
  expect(await why('k')).toBeNull();
});

test('as both rings wrap, an answer is the last removal or none', async () => {
  const { client, clock } = await start();
  const random = new Random(7);
  const last = new Map();
  let recent = [];
  for (let round = 1; round <= 12; round++) {
    recent = times(3000, () => `key:${random.below(20_000)}`);
    const requests = [...new Set(recent)].flatMap((key) => {
      const expires = random.below(2) === 0;
      last.set(key, expires ? 'expired' : 'deleted');
      return [['SET', key, 'v'], expires ? ['PEXPIRE', key, 0] : ['DEL', key]];
    });
    await client.pipeline(requests);
    clock.set(START + round);
  }
  const keys = [...recent.slice(0, 300), ...[...last.keys()].slice(0, 700)];
  const causes = (await client.pipeline(keys.map((key) => ['MAYFLY', 'WHY', key]))).map((it) => it?.[1]);
  expect(causes).toEqual(keys.map((key, i) => (i < 300 || causes[i] ? last.get(key) : undefined)));
  expect(causes).toContain(undefined);
});
