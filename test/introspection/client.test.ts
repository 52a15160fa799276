import { expect, test } from 'vitest';
import { cases, error } from '../support/cases';
import { onBoth, until } from '../support/servers';

const fieldsOf = (line) =>
  Object.fromEntries(
    line
      .trim()
      .split(' ')
      .map((pair) => pair.split('=')),
  );
const lineFor = async (wire, id) => fieldsOf(await wire.call('CLIENT', 'LIST', 'ID', id));
const SYNTAX = { error: 'ERR syntax error' };

cases('CLIENT', {
  'LIST checks its filter': [
    ['CLIENT LIST TYPE replica', ''],
    ['CLIENT LIST TYPE robot', { error: "ERR Unknown client type 'robot'" }],
    ['CLIENT LIST ID 99999', ''],
    ['CLIENT LIST ID x', { error: 'ERR Invalid client ID' }],
    ['CLIENT LIST ID', SYNTAX],
    ['CLIENT LIST TYPE normal ID', SYNTAX],
  ],
  'KILL checks its filters': [
    ['CLIENT KILL 127.0.0.1:1', { error: 'ERR No such client' }],
    ['CLIENT KILL ID 0', { error: 'ERR client-id should be greater than 0' }],
    ['CLIENT KILL ID 5 TYPE', SYNTAX],
    ['CLIENT KILL SKIPME maybe', SYNTAX],
    ['CLIENT KILL MAXAGE x', { error: 'ERR maxage is not an integer or out of range' }],
    ['CLIENT KILL MAXAGE 0', { error: 'ERR maxage should be greater than 0' }],
    ['CLIENT KILL MAXAGE 9999 SKIPME no', 0],
    ['CLIENT KILL USER default', 0],
    ['CLIENT KILL USER nobody', { error: "ERR No such user 'nobody'" }],
  ],
  'UNBLOCK and PAUSE check their arguments': [
    ['CLIENT UNBLOCK 99999', 0],
    ['CLIENT UNBLOCK x', error('not an integer')],
    ['CLIENT UNBLOCK x y', { error: 'ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR' }],
    ['CLIENT UNBLOCK 1 ERROR x', error("wrong number of arguments for 'UNBLOCK'")],
    ['CLIENT PAUSE -1', { error: 'ERR timeout is negative' }],
    ['CLIENT PAUSE x y', { error: 'ERR CLIENT PAUSE mode must be WRITE or ALL' }],
    ['CLIENT PAUSE 0', 'OK'],
    ['PING', 'PONG'],
  ],
  'RESET undoes NO-EVICT and NO-TOUCH': [
    ['CLIENT NO-EVICT on'],
    ['CLIENT NO-TOUCH on'],
    ['CLIENT NO-TOUCH maybe', SYNTAX],
    ['CLIENT INFO', expect.stringContaining(' flags=eT ')],
    ['RESET'],
    ['CLIENT INFO', expect.stringContaining(' flags=N ')],
  ],
});

onBoth('CLIENT', (start) => {
  async function twoClients() {
    const { connect } = await start();
    const [admin, other] = [await connect(), await connect()];
    return { admin, other, connect, id: await other.call('CLIENT', 'ID') };
  }
  const blocked = (admin, count) =>
    until(async () => (await admin.info('blocked_clients')) === String(count));
  const BLOCK = ['BZPOPMIN', 'queue', 0];

  test("LIST shows another connection's state", async () => {
    const { admin, other, id } = await twoClients();
    for (const line of ['CLIENT SETNAME w', 'SELECT 3', 'WATCH a b', 'MULTI', 'GET a']) await other.run(line);
    const fields = await lineFor(admin, id);
    expect(fields).toMatchObject({ name: 'w', db: '3', flags: 'x', multi: '1', watch: '2', cmd: 'get' });
    expect(fields).toMatchObject({ addr: `127.0.0.1:${other.socket.localPort}`, user: 'default', resp: '2' });
    expect(Object.keys(fields).join(' ')).toBe(
      'id addr laddr fd name age idle flags db sub psub ssub multi watch qbuf qbuf-free argv-mem multi-mem rbs rbp obl oll omem tot-mem events cmd user redir resp lib-name lib-ver io-thread tot-net-in tot-net-out tot-cmds',
    );
  });

  test('INFO counts the request that asks', async () => {
    const { admin } = await twoClients();
    expect(await admin.run('CLIENT INFO')).toMatch(/ qbuf=26 .* argv-mem=10 /);
  });

  test("LIST counts a connection's bytes and commands, those of its scripts too", async () => {
    const { admin, other, id } = await twoClients();
    const totals = async () => {
      const fields = await lineFor(admin, id);
      return ['tot-net-in', 'tot-net-out', 'tot-cmds'].map((name) => Number(fields[name]));
    };
    const [received, sent, commands] = await totals();
    await other.run('PING');
    expect(await totals()).toEqual([received + 14, sent + 7, commands + 1]);
    await other.call('EVAL', "redis.call('PING')", 0);
    other.send(...BLOCK);
    await blocked(admin, 1);
    expect((await totals())[2]).toBe(commands + 3);
    await admin.call('CLIENT', 'UNBLOCK', id);
    expect((await totals())[2]).toBe(commands + 4);
  });

  test('KILL closes those that match every filter, and the killer after its reply', async () => {
    const { admin, other, connect } = await twoClients();
    const subscriber = await connect();
    await subscriber.run('SUBSCRIBE news');
    expect(await admin.run(`CLIENT KILL TYPE pubsub ADDR 127.0.0.1:${other.socket.localPort}`)).toBe(0);
    expect(await admin.run('CLIENT KILL TYPE pubsub')).toBe(1);
    await subscriber.closed;
    expect(await admin.run(`CLIENT KILL 127.0.0.1:${other.socket.localPort}`)).toBe('OK');
    await other.closed;
    expect(await admin.run('CLIENT KILL TYPE normal SKIPME no')).toBe(1);
    await admin.closed;
  });

  test.each([
    ['TIMEOUT', null],
    ['ERROR', { error: 'UNBLOCKED client unblocked via CLIENT UNBLOCK' }],
  ])('UNBLOCK %s answers the waiting command, and the next one runs', async (reason, answer) => {
    const { admin, other, id } = await twoClients();
    const replies = other.pipeline([BLOCK, ['PING']]);
    await blocked(admin, 1);
    expect(await admin.call('CLIENT', 'UNBLOCK', id, reason)).toBe(1);
    expect(await replies).toEqual([answer, 'PONG']);
    expect(await admin.call('CLIENT', 'UNBLOCK', id)).toBe(0);
  });

  test('REPLY OFF and SKIP drop replies and errors, but the commands run', async () => {
    const { other } = await twoClients();
    const lines = ['CLIENT REPLY OFF', 'INCR n', 'NOPE', 'CLIENT REPLY SKIP', 'INCR n', 'CLIENT REPLY ON'];
    for (const line of [...lines, 'CLIENT REPLY SKIP', 'INCR n', 'GET n']) other.send(...line.split(' '));
    expect([await other.next(), await other.next()]).toEqual(['OK', '3']);
  });

  test.each([
    ['is served', () => 'ZADD queue 1 a'],
    ['times out', (id) => `CLIENT UNBLOCK ${id}`],
  ])('REPLY SKIP drops the reply of a blocking command that %s', async (_, ending) => {
    const { admin, other, id } = await twoClients();
    for (const words of [['CLIENT', 'REPLY', 'SKIP'], BLOCK, ['PING']]) other.send(...words);
    await blocked(admin, 1);
    await admin.run(ending(id));
    expect(await other.next()).toBe('PONG');
  });

  test('PAUSE WRITE holds writes, messages and writing transactions, and lets reads through', async () => {
    const { admin, other, connect } = await twoClients();
    const [publisher, transactor] = [await connect(), await connect()];
    await transactor.pipeline([['MULTI'], ['SET', 'b', 1]]);
    await admin.run('CLIENT PAUSE 600000 WRITE');
    await admin.run('CLIENT PAUSE 1 WRITE');
    const held = [
      other.pipeline([
        ['SET', 'a', 1],
        ['GET', 'a'],
      ]),
      publisher.run('PUBLISH c m'),
      transactor.run('EXEC'),
    ];
    await blocked(admin, 3);
    expect(await admin.run('MGET a b')).toEqual([null, null]);
    await admin.run('CLIENT UNPAUSE');
    expect(await Promise.all(held)).toEqual([['OK', '1'], 0, ['OK']]);
  });

  test('during a pause a due key is hidden, and is removed only afterwards', async () => {
    const { admin } = await twoClients();
    await admin.pipeline([
      ['MULTI'],
      ['SET', 'a', 1, 'PX', 1],
      ['CLIENT', 'PAUSE', 600000, 'WRITE'],
      ['EXEC'],
    ]);
    await until(async () => (await admin.run('GET a')) === null);
    expect(await admin.info('expired_keys')).toBe('0');
    await admin.run('CLIENT UNPAUSE');
    await until(async () => (await admin.info('expired_keys')) === '1');
  });

  test('PAUSE ALL holds reads until its time is up', async () => {
    const { admin, other } = await twoClients();
    const startedAt = Date.now();
    await admin.run('CLIENT PAUSE 30');
    expect(await other.run('PING')).toBe('PONG');
    expect(Date.now() - startedAt).toBeGreaterThanOrEqual(29);
  });
});
