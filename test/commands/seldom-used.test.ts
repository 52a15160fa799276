// Commands that the recorded replies do not reach, and that no feature's tests have a use for.

import { expect, test } from 'vitest';
import { CATALOG } from '../../src/server';
import { cases, error, play } from '../support/cases';
import { freePort, onBoth, startMayfly } from '../support/servers';

const YEAR_2100 = 4_102_444_800;
const hex = (digits) => expect.stringMatching(new RegExp(`^[0-9a-f]{${digits}}$`));

cases('seldom-used commands', {
  'DECR counts down from 0': [
    ['DECR n', -1],
    ['SET n -9223372036854775808'],
    ['DECR n', error('would overflow')],
  ],
  'HEXPIREAT takes Unix seconds': [
    ['HSET h a 1 b 2'],
    [`HEXPIREAT h ${YEAR_2100} FIELDS 2 a c`, [1, -2]],
    ['HPEXPIRETIME h FIELDS 2 a b', [YEAR_2100 * 1000, -1]],
    ['HEXPIREAT h 1 FIELDS 1 b', [2]],
  ],
  'OBJECT REFCOUNT is 1 for a value that is not shared': [
    ['SET k text'],
    ['OBJECT REFCOUNT k', 1],
    ['OBJECT REFCOUNT missing', null],
  ],
  'UNWATCH lets a transaction run after its key has changed': [
    ['WATCH k'],
    ['SET k 1'],
    ['UNWATCH', 'OK'],
    ['MULTI'],
    ['GET k'],
    ['EXEC', ['1']],
  ],
  'patterns and shard channels are left as they were joined': [
    ['PSUBSCRIBE news:*', ['psubscribe', 'news:*', 1]],
    ['SSUBSCRIBE shard', ['ssubscribe', 'shard', 1]],
    ['PUNSUBSCRIBE', ['punsubscribe', 'news:*', 0]],
    ['SUNSUBSCRIBE shard', ['sunsubscribe', 'shard', 0]],
    ['PUBSUB SHARDNUMSUB shard', ['shard', 0]],
  ],
  'CLIENT SETINFO shows in CLIENT INFO': [
    ['CLIENT SETINFO LIB-NAME tester', 'OK'],
    ['CLIENT SETINFO LIB-VER "1 2"', error('cannot contain spaces')],
    ['CLIENT INFO', expect.stringContaining(' lib-name=tester lib-ver= ')],
  ],
  'a user can be looked at and tried out': [
    ['ACL SETUSER app on nopass ~app:* +get +acl|whoami'],
    ['ACL GETUSER app', expect.arrayContaining(['commands', '-@all +get +acl|whoami', 'keys', '~app:*'])],
    ['ACL GETUSER nobody', null],
    ['ACL DRYRUN app GET app:1', 'OK'],
    ['ACL DRYRUN app GET other', "User app has no permissions to access the 'other' key"],
    ['ACL WHOAMI', 'default'],
    ['AUTH app any'],
    ['ACL WHOAMI', 'app'],
  ],
  'ACL GENPASS gives as many bits as it is asked for': [
    ['ACL GENPASS', hex(64)],
    ['ACL GENPASS 5', hex(2)],
    ['ACL GENPASS 0', error('positive number')],
  ],
});

cases(
  "Valkey's string commands",
  {
    'DELIFEQ deletes only the value that it is given': [
      ['SET lock mine'],
      ['DELIFEQ lock yours', 0],
      ['DELIFEQ lock mine', 1],
      ['EXISTS lock', 0],
    ],
  },
  { reference: 'Valkey' },
);

onBoth('seldom-used commands', (start) => {
  test('what is dumped comes back', async () => {
    const wire = await (await start()).connect();
    await wire.call(
      'FUNCTION',
      'LOAD',
      "#!lua name=lib\nredis.register_function('seven', function() return 7 end)",
    );
    await wire.run('SET k v');
    const [functions, value] = [await wire.run('FUNCTION DUMP'), await wire.run('DUMP k')];
    await wire.run('FUNCTION FLUSH');
    const restores = [
      ['FUNCTION', 'RESTORE', functions],
      ['RESTORE-ASKING', 'twin', 0, value],
    ];
    expect(await wire.pipeline(restores)).toEqual(['OK', 'OK']);
    await play(wire, [
      ['FCALL seven 0', 7],
      ['GET twin', 'v'],
    ]);
  });

  test('a cluster node names its shard, and takes READWRITE', async () => {
    const server = await start({ 'cluster-enabled': 'yes', 'cluster-port': await freePort() });
    await play(await server.connect(), [
      ['CLUSTER MYSHARDID', hex(40)],
      ['READWRITE', 'OK'],
    ]);
  });
});

test('MSETEX sets all of its keys with one deadline, or none', async () => {
  await play(await (await startMayfly()).connect(), [
    [`MSETEX 2 a 1 b 2 EXAT ${YEAR_2100}`, 1],
    ['EXPIRETIME b', YEAR_2100],
    ['MSETEX 2 b 3 c 4 NX', 0],
    ['MGET a b c', ['1', '2', null]],
  ]);
});

test('MEMORY MALLOC-STATS gives the bytes in use', async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.run('MEMORY MALLOC-STATS')).toContain(`Used: ${await wire.info('used_memory')}\n`);
});

test('HELP names every subcommand', async () => {
  const wire = await (await startMayfly()).connect();
  // FT.CONFIG HELP is about one setting.
  const containers = CATALOG.registry.topLevel.filter(
    (it) => it.subcommands.length > 0 && it.word !== 'FT.CONFIG',
  );
  for (const { word, subcommands } of containers) {
    const named = (await wire.call(word, 'HELP')).map((line) => line.split(' ')[0]);
    expect(named, word).toEqual(expect.arrayContaining(subcommands.map((it) => it.word)));
  }
});
