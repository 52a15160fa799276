import { expect, test } from 'vitest';
import { cases, error, play } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';

const NO_KEY = { error: 'NOPERM No permissions to access a key' };
const NO_CHANNEL = { error: 'NOPERM No permissions to access a channel' };
const WRONG_PASSWORD = { error: 'WRONGPASS invalid username-password pair or user is disabled.' };
const NO_AUTH = { error: 'NOAUTH Authentication required.' };
const become = (rules) => [[`ACL SETUSER app on >pw ${rules}`], ['AUTH app pw']];

cases(
  'a password',
  {
    'is needed first, and again after RESET': [
      ['GET k', NO_AUTH],
      ['NOSUCH', error('unknown command')],
      ['HELLO 3', error('NOAUTH HELLO must be called')],
      ['AUTH wrong', WRONG_PASSWORD],
      ['AUTH nobody "s\\xc3\\xa9cret"', WRONG_PASSWORD],
      ['AUTH "s\\xc3\\xa9cret"', 'OK'],
      ['AUTH wrong', WRONG_PASSWORD],
      ['GET k', null],
      ['RESET', 'RESET'],
      ['GET k', NO_AUTH],
      ['HELLO 2 AUTH default wrong SETNAME a', WRONG_PASSWORD],
      ['HELLO 2 AUTH default "s\\xc3\\xa9cret"'],
      ['CLIENT GETNAME', null],
      ['CONFIG SET requirepass ""'],
      ['AUTH x', error('without any password configured')],
    ],
  },
  { settings: { requirepass: 'sécret' } },
);

cases('permissions', {
  'cover commands, subcommands and first arguments': [
    ...become('~* +@string -set +client|id +select|3'),
    ['GET k', null],
    ['SET k v', { error: "NOPERM User app has no permissions to run the 'set' command" }],
    ['CLIENT ID'],
    ['CLIENT LIST', error("'client|list' command")],
    ['SELECT 3', 'OK'],
    ['SELECT 0', error('NOPERM')],
  ],
  'tell reading from writing': [
    ...become('+@all %R~in:* %W~out:* ~both'),
    ['SET out:1 v', 'OK'],
    ['SET out:1 v GET', NO_KEY],
    ['SET in:1 v', NO_KEY],
    ['GET out:1', NO_KEY],
    ['EXISTS in:1 out:1', 1],
    ['COPY in:1 out:2', 0],
    ['MSET both 1 other 2', NO_KEY],
    ['INCR both', 1],
  ],
  'come from one selector at a time': [
    ...become('~a +get +mget (~b +mget +set)'),
    ['MGET b', [null]],
    ['MGET a b', NO_KEY],
    ['GET b', NO_KEY],
    ['SET b v', 'OK'],
  ],
  'cover channels, and patterns to the letter': [
    ...become('+@all &news.*'),
    ['PUBLISH news.today hi', 0],
    ['SPUBLISH gossip hi', NO_CHANNEL],
    ['SUBSCRIBE news.today gossip', NO_CHANNEL],
    ['PSUBSCRIBE news.t*', NO_CHANNEL],
    ['PSUBSCRIBE news.*', ['psubscribe', 'news.*', 1]],
  ],
  'are checked when queueing, and again in EXEC': [
    ...become('+@all ~a'),
    ['MULTI'],
    ['GET b', NO_KEY],
    ['EXEC', error('EXECABORT')],
    ['MULTI'],
    ['ACL SETUSER app -get'],
    ['GET a'],
    ['EXEC', ['OK', error('no permission to execute the command')]],
  ],
  'must cover all keys for the patterns of SORT': [
    ...become('+@all ~a'),
    ['SORT_RO a GET b*', error('GET option of SORT denied')],
    ['SORT a BY b*', error('BY option of SORT denied')],
    ['ACL SETUSER app %R~*'],
    ['SORT_RO a GET b*', []],
  ],
  'change by all rules or none': [
    ...become('+@all ~a'),
    ['ACL SETUSER app ~b +nosuch', error('Unknown command or category')],
    ['GET b', NO_KEY],
  ],
});

onBoth('ACL', (start) => {
  test('drops the clients of a deleted user, and subscribers that lose a channel', async () => {
    const { connect } = await start();
    const [admin, loser, keeper] = [await connect(), await connect(), await connect()];
    await play(loser, [...become('+@all &a &b'), ['SUBSCRIBE a']]);
    await play(keeper, [['AUTH app pw'], ['SUBSCRIBE b']]);
    await admin.run('ACL SETUSER app resetchannels &b');
    await loser.closed;
    expect(await admin.run('PUBLISH b hi')).toBe(1);
    expect(await admin.run('ACL DELUSER app nobody')).toBe(1);
    await keeper.closed;
  });

  test('checks a blocked command again when it wakes', async () => {
    const { connect } = await start();
    const [admin, waiter] = [await connect(), await connect()];
    await play(waiter, become('+@all ~queue'));
    const reply = waiter.run('BLPOP queue 0');
    await until(async () => (await admin.info('blocked_clients')) === '1');
    await play(admin, [['ACL SETUSER app resetkeys'], ['RPUSH queue job']]);
    expect(await reply).toEqual(NO_KEY);
    expect(await admin.run('LLEN queue')).toBe(1);
  });

  test('lets in a waiting client only while there is no password', async () => {
    const { connect } = await start({ requirepass: 'pw' });
    const [admin, waiter] = [await connect(), await connect()];
    expect(await waiter.run('PING')).toEqual(NO_AUTH);
    await play(admin, [['AUTH pw'], ['CONFIG SET requirepass ""']]);
    expect(await waiter.run('PING')).toBe('PONG');
    await admin.run('CONFIG SET requirepass again');
    expect(await waiter.run('PING')).toEqual(NO_AUTH);
  });

  test('logs and counts denials, grouping like ones', async () => {
    const wire = await (await start()).connect();
    await play(wire, become('+@all'));
    for (const line of ['GET a', 'AUTH app wrong', 'GET a']) await wire.run(line);
    const [first, second] = await wire.run('ACL LOG');
    expect(first.slice(0, 10).join(' ')).toBe('count 2 reason key context toplevel object a username app');
    expect(first[13]).toContain('cmd=get user=app');
    expect(second.slice(0, 10).join(' ')).toBe(
      'count 1 reason auth context toplevel object AUTH username app',
    );
    expect(await wire.info('acl_access_denied_key')).toBe('2');
  });
});

test('passwords appear in no log, MONITOR, SLOWLOG, ACL LOG or error', async () => {
  const seen = [];
  const record = (...parts) => seen.push(parts);
  const log = { debug: record, info: record, warn: record, error: record };
  const { connect } = await startMayfly({ 'slowlog-log-slower-than': 0 }, { log });
  const [wire, monitor] = [await connect(), await connect()];
  await monitor.run('MONITOR');
  for (const line of [
    'AUTH hunter2',
    'AUTH nobody hunter2',
    'HELLO 2 AUTH nobody hunter2',
    'ACL SETUSER app >hunter2 <hunter2x',
    'ACL SETUSER app #hunter2',
    'ACL SETUSER app (~a >hunter2)',
    'ACL SETUSER app (>hunter2',
    'ACL DRYRUN default AUTH hunter2',
    'CONFIG SET requirepas hunter2',
    'CONFIG SET timeout 0 requirepass hunter2 tls-key-file-pass hunter2',
    'SLOWLOG GET -1',
    'ACL LOG',
    'ACL LIST',
    'ECHO done',
  ]) {
    record(await wire.run(line));
  }
  await until(async () => {
    const line = await monitor.next();
    record(line);
    return line.includes('done');
  });
  expect(JSON.stringify(seen)).toContain('(redacted)');
  expect(JSON.stringify(seen)).not.toContain('hunter2');
});

test("a failed CONFIG SET leaves the default user's passwords alone", async () => {
  const { connect, engine } = await startMayfly();
  const wire = await connect();
  await wire.run('ACL SETUSER default >pw');
  engine.config.watch('timeout', (seconds) => {
    if (seconds > 0) throw new Error('refused');
  });
  expect(await wire.run('CONFIG SET requirepass other timeout 1')).toEqual(error('ERR'));
  await play(await connect(), [
    ['PING', NO_AUTH],
    ['AUTH pw', 'OK'],
  ]);
});

test('only one who can read all keys may set the expiry stream', async () => {
  await play(await (await startMayfly()).connect(), [
    ...become('+@all ~mine'),
    ['CONFIG SET expiry-stream mine', error('permission to read all keys')],
    ['ACL SETUSER app %R~*'],
    ['CONFIG SET expiry-stream mine', 'OK'],
  ]);
});

test('no command hides keys from the key check', async () => {
  const { engine } = await startMayfly();
  const isVague = ({ begin, find }) => begin === 'unknown' || find === 'unknown';
  const vague = engine.registry.all.filter((it) => it.keySpecs.some(isVague) && !it.declaration.findKeys);
  // Its patterns need permission to read all keys.
  expect(vague.map((it) => it.name)).toEqual(['sort_ro']);
});

test('a password costs nothing once every client has logged in', async () => {
  const { connect, engine } = await startMayfly({ requirepass: 'pw' });
  const wire = await connect();
  await wire.run('PING');
  expect(engine.dispatcher.guards.active).toBe(true);
  await wire.run('AUTH pw');
  expect(engine.dispatcher.guards.active).toBe(false);
});

cases('scripts', {
  'have the permissions of their caller': [
    ...become('+@all -del ~a'),
    [`EVAL "return redis.call('set', 'a', 1)" 0`, 'OK'],
    [`EVAL "return 1" 1 b`, NO_KEY],
    [
      `EVAL "return redis.call('get', 'b')" 0`,
      error('ERR ACL failure in script: No permissions to access a key'),
    ],
    [
      `EVAL "return redis.pcall('del', 'a')" 0`,
      error("User app has no permissions to run the 'del' command"),
    ],
    [`EVAL "return {redis.acl_check_cmd('get', 'a'), redis.acl_check_cmd('get', 'b')}" 0`, [1, null]],
  ],
});

// Redis 8.6 lets both of these through.
cases(
  'keys are checked',
  {
    'again in EXEC': [
      ...become('+@all ~a'),
      ['MULTI'],
      ['ACL SETUSER app resetkeys'],
      ['GET a'],
      ['EXEC', ['OK', error('no permission to touch the specified keys')]],
    ],
    'in an option that is given twice': [
      ...become('+@all ~a'),
      ['GEORADIUS a 0 0 1 m STORE a STORE b', NO_KEY],
    ],
  },
  { reference: 'Valkey' },
);
