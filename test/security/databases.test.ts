// Valkey's ACL rules for databases.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CATALOG } from '../../src/server';
import { cases, error, play } from '../support/cases';
import { hasValkey, startMayfly, startValkey, until } from '../support/servers';

const DENIED = { error: 'NOPERM No permissions to access database' };
const become = (rules) => [
  ['SET k secret'],
  [`ACL SETUSER app on nopass +@all ~* ${rules}`],
  ['AUTH app any'],
];

cases(
  'a user with some databases',
  {
    'can do nothing with data in the others': [
      ...become('db=1,2'),
      ...[
        'GET k',
        'DBSIZE',
        'KEYS *',
        'SCAN 0',
        'RANDOMKEY',
        'FLUSHDB',
        'WATCH k',
        'EVAL "return 1" 0',
        'SELECT 3',
      ].map((line) => [line, DENIED]),
      ['PING', 'PONG'],
      ['SELECT 99', error('out of range')],
      ['SELECT 1', 'OK'],
      ['SET k v', 'OK'],
      ['ACL LOG 1', [expect.arrayContaining(['reason', 'database', 'object', '3'])]],
    ],
    'needs both ends of MOVE, COPY and SWAPDB': [
      ...become('db=1,2'),
      ['MOVE k 1', DENIED],
      ['COPY k k DB 1', DENIED],
      ['SWAPDB 1 2', 'OK'],
      ['SWAPDB 0 1', DENIED],
      ['SWAPDB 1 0', DENIED],
      ['SELECT 1'],
      ['SET k v'],
      ['MOVE k 0', DENIED],
      ['COPY k j DB 2 REPLACE DB 0', DENIED],
      ['COPY k j DB 2', 1],
      ['MOVE k 2', 1],
    ],
    'needs all of them for FLUSHALL': [
      ...become('db=0,1,2,99'),
      ['FLUSHALL', DENIED],
      ['ACL SETUSER app db=0,1,2,3'],
      ['FLUSHALL', 'OK'],
    ],
    'is held to them in scripts': [
      ...become('db=1 (+get ~* db=2)'),
      ['SELECT 1'],
      [
        `EVAL "redis.call('SELECT', 0) return redis.call('GET', 'k')" 0`,
        error('No permissions to access database'),
      ],
      [`EVAL "return redis.call('FLUSHALL')" 0`, error('No permissions to access database')],
      ['ACL SETUSER app (+select db=2)'],
      [
        `EVAL "redis.call('SELECT', 2) return {redis.acl_check_cmd('GET', 'k'), redis.acl_check_cmd('DEL', 'k')}" 0`,
        [1, null],
      ],
    ],
    'is held to them in transactions': [
      ...become('db=1'),
      ['MULTI'],
      ['SELECT 1', 'QUEUED'],
      ['GET k', 'QUEUED'],
      ['EXEC', ['OK', null]],
      ['MULTI'],
      ['SELECT 0', DENIED],
      ['EXEC', error('EXECABORT')],
      ['RESET'],
      ['AUTH app any'],
      ['MULTI'],
      ['ACL SETUSER app db=2'],
      ['SELECT 1'],
      ['GET k'],
      ['EXEC', ['OK', error('no longer allowed'), error('no longer allowed')]],
    ],
  },
  { reference: 'Valkey', settings: { databases: 4 } },
);

test('a blocked client is not served from a database that it has lost', async () => {
  const { connect } = await startMayfly();
  const [admin, wire] = [await connect(), await connect()];
  await play(wire, become('db=0'));
  wire.send('BLPOP', 'list', 0);
  await until(async () => (await admin.info('blocked_clients')) === '1');
  await play(admin, [['ACL SETUSER app resetdbs'], ['RPUSH list x'], ['LLEN list', 1]]);
  expect(await wire.next()).toEqual(DENIED);
  expect(await admin.info('acl_access_denied_db')).toBe('1');
});

test('a database that a declaration misses is still checked', async () => {
  const wire = await (await startMayfly()).connect();
  await play(wire, become('db=0'));
  const { declaration } = CATALOG.registry.named('move');
  const { databases } = declaration;
  // The registry is shared, so the damage must not outlast the request.
  declaration.databases = undefined;
  expect(await wire.run('MOVE k 1').finally(() => Object.assign(declaration, { databases }))).toEqual(DENIED);
  expect(await wire.run('GET k')).toBe('secret');
});

test("such a user cannot have every database's values written to the expiry stream", async () => {
  await play(await (await startMayfly()).connect(), [
    ...become('db=0'),
    ['CONFIG SET expiry-stream expired', error('permission to read all keys')],
  ]);
});

const RULES =
  `db=0 DB=1 db=2,1,1 db=+3 db=0,1,2,3 db= db=1, db=x db=-1 db=2147483648 alldbs RESETDBS reset ~* ~a +@all
  +@read +select (db=1 (db=0 (resetdbs +@all) ~*)`.split(/\s+/);
const REQUESTS =
  `GET a, GET b, PING, SELECT 0, SELECT 1, SELECT 9, SELECT x, MOVE a 1, COPY a a DB 2, COPY a b, SWAPDB 1 2,
  FLUSHALL, FLUSHDB, DBSIZE, EVAL x 0, WATCH a, SPUBLISH a m, FUNCTION FLUSH, OBJECT HELP, MEMORY USAGE a, SORT a`
    .split(/,\s+/)
    .map((line) => line.split(' '));

test.skipIf(!hasValkey)('any rules for databases make the same user as in Valkey', async () => {
  const settings = { databases: 4 };
  const wires = [
    await (await startMayfly(settings)).connect(),
    await (await startValkey(settings)).connect(),
  ];
  const lists = fc.array(fc.array(fc.constantFrom(...RULES), { maxLength: 4 }), { minLength: 4 });
  const property = fc.asyncProperty(lists, async (given) => {
    const commands = [
      ...[['reset'], ...given].map((rules) => ['ACL', 'SETUSER', 'u', ...rules]),
      ['ACL', 'LIST'],
      ...REQUESTS.map((words) => ['ACL', 'DRYRUN', 'u', ...words]),
    ];
    const replies = await Promise.all(wires.map((wire) => wire.pipeline(commands)));
    // Valkey has dropped this flag.
    const [ours, theirs] = replies.map((all) =>
      all.map((it) => JSON.stringify(it).replaceAll(' sanitize-payload', '')),
    );
    for (const [i, words] of commands.entries()) expect(ours[i], words.join(' ')).toBe(theirs[i]);
  });
  await fc.assert(property, { seed: 1 });
});
