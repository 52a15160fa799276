import { expect, test } from 'vitest';
import { cases, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';

const section = (...lines) => ['# Keysizes', ...lines, ''].join('\r\n');

cases('INFO keysizes', {
  'counts values by type and size, in each database': [
    ['INFO keysizes', section()],
    ['MSET empty "" one 1 number 12345'],
    ['SETRANGE large 2047 x'],
    ['HSET h a 1 b 2 c 3'],
    ['ZADD z 1 a'],
    ['SADD s 1 2 3 4'],
    ['SELECT 3'],
    ['RPUSH l a b'],
    [
      'INFO keysizes',
      section(
        'db0_distrib_strings_sizes:0=1,1=1,4=1,2K=1',
        'db0_distrib_sets_items:4=1',
        'db0_distrib_zsets_items:1=1',
        'db0_distrib_hashes_items:2=1',
        'db3_distrib_lists_items:2=1',
      ),
    ],
    ['SWAPDB 0 3'],
    ['FLUSHDB'],
    ['INFO keysizes', section('db0_distrib_lists_items:2=1')],
  ],
  'is up to date for whoever names it, however many keys there are': [
    ['DEBUG POPULATE 20000 key 40'],
    ['INFO keysizes', section('db0_distrib_strings_sizes:32=20000')],
    ['APPEND key:1 012345678901234567890123456789'],
    ['INFO keysizes', section('db0_distrib_strings_sizes:32=19999,64=1')],
  ],
});

test('INFO that only includes keysizes does not wait for it, and catches up', async () => {
  const wire = await (await startMayfly({ 'key-memory-histograms': 'yes' })).connect();
  await play(wire, [['DEBUG POPULATE 3000 key 8'], ['RPUSH l a']]);
  expect(await wire.info('db0_distrib_strings_sizes')).toBeUndefined();
  await until(async () => (await wire.info('db0_distrib_strings_sizes')) === '8=3000');
  expect(await wire.info('db0_distrib_lists_sizes')).toMatch(/^(16|32|64)=1$/);
});

test('a census outlasts a flush, and serves those who came during it with another', async () => {
  const { connect } = await startMayfly();
  const [first, second] = [await connect(), await connect()];
  await first.run('DEBUG POPULATE 200000 key 8');
  first.send('INFO', 'keysizes');
  const replies = await second.pipeline([
    ['FLUSHALL'],
    ['DEBUG', 'POPULATE', 2000, 'key', 2],
    ['INFO', 'keysizes'],
  ]);
  expect(replies[2]).toBe(section('db0_distrib_strings_sizes:2=2000'));
  expect(await first.next()).toMatch(/^# Keysizes/);
});

test('streams are counted as in Redis 8.12, and with stream-stats their groups too', async () => {
  await play(await (await startMayfly()).connect(), [
    ['XGROUP CREATE empty g $ MKSTREAM'],
    ...['1', '2', '3'].map((id) => [`XADD s ${id} a 1`]),
    ['XGROUP CREATE s idle 0'],
    ['XGROUP CREATE s busy 0'],
    ['XREADGROUP GROUP busy c STREAMS s >'],
    ['INFO keysizes', section('db0_distrib_streams_items:0=1,2=1')],
    ['INFO streams', '# Streams\r\n'],
    ['CONFIG SET stream-stats yes'],
    [
      'INFO streams',
      '# Streams\r\ndb0_stream_distrib_streams_cgroups:1=1,2=1\r\n' +
        'db0_stream_distrib_cgroups_pel:0=2,2=1\r\ndb0_stream_distrib_cgroups_consumers:0=2,1=1\r\n',
    ],
  ]);
});
